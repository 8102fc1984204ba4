"""Other tools' predictions: reading their files, and running CONTRAfold and BPfold."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from stemloop.formats.posteriors import read_posteriors
from stemloop.formats.reader import stream_file
from stemloop.formats.records import Record
from stemloop.formats.suffixes import POSTERIOR_SUFFIXES, PREDICTION_SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name
from stemloop.predictors.matching import Prediction, match_predictions
from stemloop.runtime.errors import located
from stemloop.runtime.programs import run
from stemloop.structure.probabilities import PairProbabilities


def _predictions(source: Path) -> Iterator[Prediction]:
    for file in files_in([source], PREDICTION_SUFFIXES):
        if uncompressed_name(file).suffix.lower() in POSTERIOR_SUFFIXES:
            with located(file):
                sequence, by_pair = read_posteriors(read_lines(file))
            i, j = np.array(list(by_pair), np.int32).reshape(-1, 2).T.copy()
            yield Prediction(
                uncompressed_name(file).stem,
                sequence,
                PairProbabilities(len(sequence), i, j, np.array([*by_pair.values()], float)),
            )
            continue
        for record in stream_file(file):
            if record.structure is not None:
                yield Prediction(record.id, record.sequence, PairProbabilities.certain(record.structure))


def read_predictions(source: Path, records: Sequence[Record]) -> list[PairProbabilities | None]:
    """Each record's prediction from a file or folder, or None."""
    return match_predictions(_predictions(source), records)


def run_outside(program: str, records: Sequence[Record], folder: Path, checkpoints: Path | None) -> None:
    """Leave the program's predictions in `folder`. It gets numbers for names, since it makes files of them."""
    folder.mkdir(parents=True)
    entries = [f">s{number}\n{record.sequence}\n" for number, record in enumerate(records)]
    source = folder / "input.fasta"
    if program == "bpfold":
        source.write_text("".join(entries))
        run(
            [
                "BPfold",
                "--checkpoint_dir",
                checkpoints,
                "--input",
                source,
                "--output",
                folder,
                "--out_type",
                "csv",
                "--hide_dbn",
            ]
        )
    else:
        for number, entry in enumerate(entries):  # CONTRAfold takes a file of several sequences for an alignment
            source.write_text(entry)
            run(["contrafold", "predict", source, "--posteriors", "0.00001", folder / f"s{number}.posteriors"])
    source.unlink()
