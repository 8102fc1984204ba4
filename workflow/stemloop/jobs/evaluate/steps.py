"""`evaluate`: any predictors against known structures."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.datasets.similarity import nearest_neighbours
from stemloop.formats.dotbracket import PairTable, unpaired_table
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import read_structures, stream_records
from stemloop.formats.records import Record
from stemloop.jobs.evaluate.files import EvaluateTables
from stemloop.jobs.evaluate.options import EvaluateOptions, NamedPredictor
from stemloop.jobs.fold.predictions import structures
from stemloop.runtime.config import source_name
from stemloop.runtime.errors import InputError
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore, restore_list, store
from stemloop.structure.benchmark import by_group, compare, f1_densities, summarise
from stemloop.structure.metrics import PairCounts, count_pairs, crossing_pairs, scores
from stemloop.structure.pairs import to_dotbracket

log = logging.getLogger(__name__)


def read_references(known_structures: Path, references: Sequence[str]) -> None:
    store(read_structures([*map(Path, references)]), known_structures)


def predict(known_structures: Path, predictions: Path, source: str, style: str | None, threads: int) -> None:
    records = [replace(record, style=style or record.style) for record in restore_list(known_structures, Record)]
    store(structures(source, records, threads), predictions)


def predictor_names(predictors: Sequence[NamedPredictor]) -> list[str]:
    names, uses = [], Counter[str]()
    for name in (source_name(predictor.source, predictor.name) for predictor in predictors):
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def _score(known: Sequence[PairTable], predicted: Sequence[PairTable | None], slip: bool) -> pd.DataFrame:
    is_missing = np.array([structure is None for structure in predicted])
    given = [
        unpaired_table(len(truth)) if structure is None else structure
        for structure, truth in zip(predicted, known, strict=True)
    ]
    counts = PairCounts(*np.array([count_pairs(*two, slip) for two in zip(given, known, strict=True)]).T)
    of_knots = PairCounts(
        *np.array(
            [count_pairs(crossing_pairs(a), crossing_pairs(b), slip) for a, b in zip(given, known, strict=True)]
        ).T
    )
    columns = {"missing": is_missing} | {name: values * ~is_missing for name, values in scores(counts).items()}
    columns |= {
        f"knot_{name}": np.where(of_knots.known > 0, values, np.nan) for name, values in scores(of_knots).items()
    }
    written = ["" if structure is None else to_dotbracket(structure) for structure in predicted]
    return pd.DataFrame(columns | counts._asdict()).assign(structure=written)


def _describe(references: Sequence[Record], training: Sequence[str], threads: int) -> pd.DataFrame:
    table = pd.DataFrame(
        [(rna.id, rna.family, len(rna.sequence)) for rna in references], columns=["id", "family", "length"]
    )
    if not training:
        return table.assign(identity=np.nan)
    learnt = [rna.sequence for rna in stream_records(map(Path, training))]
    return table.assign(identity=nearest_neighbours([rna.sequence for rna in references], learnt, threads)[1])


def score_predictions(
    known_structures: Path,
    predictions: Sequence[Path],
    tables: EvaluateTables,
    record: Path,
    options: EvaluateOptions,
    threads: int,
) -> None:
    references = restore_list(known_structures, Record)
    known = [rna.structure for rna in references if rna.structure is not None]
    described, parts = _describe(references, options.training, threads), []
    for name, path in zip(predictor_names(options.predictors), predictions, strict=True):
        scored = _score(known, restore(path, list), options.slip)
        if scored["missing"].all():
            raise InputError(f"predictor {name!r} has no structure for any reference's sequence")
        if scored["missing"].any():
            log.warning("predictor %r has no structure for %d RNA(s), which score 0", name, scored["missing"].sum())
        parts.append(pd.concat([described, scored], axis=1).assign(predictor=name))
    per_rna = pd.concat(parts, ignore_index=True)[["predictor", *parts[0].columns[:-1]]]
    with_structures = described.assign(
        sequence=[rna.sequence for rna in references], structure=[*map(to_dotbracket, known)]
    )
    write_frame(per_rna, tables.per_rna)
    write_frame(with_structures, tables.references)
    write_frame(summarise(per_rna, options.seed), tables.summary)
    write_frame(compare(per_rna, options.seed), tables.comparisons)
    write_frame(by_group(per_rna), tables.groups)
    write_frame(f1_densities(per_rna), tables.densities)
    write_run_record(record, "evaluate", options, ("numpy", "scipy", "numba", "ViennaRNA"))
