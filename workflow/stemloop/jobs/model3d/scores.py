"""`model3d`: the table of models, scored against their natives where there are any."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from stemloop.formats.alphabet import encode
from stemloop.formats.coordinates import Chain, read_chains
from stemloop.formats.file_names import file_stem
from stemloop.formats.frames import read_frame, write_frame
from stemloop.jobs.model3d.options import Model3dOptions
from stemloop.jobs.model3d.targets import model_stems, read_targets
from stemloop.runtime.errors import InputError
from stemloop.runtime.provenance import write_run_record
from stemloop.tertiary.comparison import compare

log = logging.getLogger(__name__)

_LEAST_MATCHED = 0.8  # of the shorter chain


def shared_residues(sequence: str, native: Chain) -> np.ndarray:
    """[2, residue]: places in the RNA and in the native, which may lack residues or differ at a few."""
    if (start := sequence.find(native.sequence)) >= 0 or (start := -native.sequence.find(sequence)) <= 0:
        places = np.arange(min(len(sequence), len(native.sequence)))
        return np.array([places + max(start, 0), places + max(-start, 0)])
    blocks = (op for op in Levenshtein.opcodes(sequence, native.sequence) if op.tag in ("equal", "replace"))
    return np.hstack([[range(op.src_start, op.src_end), range(op.dest_start, op.dest_end)] for op in blocks])


def match_natives(sequences: dict[str, str], natives: Sequence[str]) -> dict[str, Chain]:
    """By the name of a model's file: the chain that is most like it in the file of that name."""
    chains, matched = read_chains(map(Path, natives)), {}
    for name, sequence in sequences.items():
        if named := [chain for chain in chains if file_stem(chain.source).casefold() == name.casefold()]:
            matched[name] = native = min(named, key=lambda chain: Levenshtein.distance(sequence, chain.sequence))
            ours, theirs = shared_residues(sequence, native)
            same = np.sum(encode(sequence)[ours] == encode(native.sequence)[theirs])
            if same < max(_LEAST_MATCHED * min(len(sequence), len(native.sequence)), 3):
                raise InputError(f"natives: no chain of {native.source} has the sequence of {name}")
    if natives and not matched:
        raise InputError(f"natives: no file is named after an RNA, as {next(iter(sequences))}.pdb would be")
    if natives and (missing := [name for name in sequences if name not in matched]):
        log.warning("%d RNA(s) have no native, such as %s", len(missing), missing[0])
    return matched


def check_inputs(checked: Path, inputs: Sequence[str], natives: Sequence[str]) -> None:
    """Refuse bad RNAs or natives before any time goes into building."""
    records = read_targets(inputs)
    match_natives(
        {name: rna.sequence for name, rna in zip(model_stems(records), records, strict=True)},
        natives,
    )
    checked.touch()


def score_models(models: Path, built: Path, table: Path, record: Path, options: Model3dOptions) -> None:
    frame, rows = read_frame(built), []
    names = frame["file"].where(frame["rank"] == 1).ffill().str.removesuffix(".pdb")  # of each row's RNA
    natives = match_natives(dict(zip(names, frame["sequence"], strict=True)), options.natives)
    for name, file in zip(names, frame["file"], strict=True):
        rows.append(figures := dict[str, float]())
        if native := natives.get(name):
            (model,) = read_chains([models / file])
            ours, theirs = shared_residues(model.sequence, native)
            bases = encode(native.sequence)[theirs]
            figures |= compare(bases, model.coordinates[ours], native.coordinates[theirs]) | {"compared": len(ours)}
    texts = [frame.pop(name) for name in ("sequence", "structure")]
    write_frame(pd.concat([frame, pd.DataFrame(rows), *texts], axis=1), table)
    write_run_record(record, "model3d", options, ("numpy", "numba", "scipy", "gemmi"))
