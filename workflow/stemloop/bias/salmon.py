"""salmon's files: its abundances and equivalence classes, and quant.sf as tximport reads it."""

import gzip
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from stemloop.bias.abundance import Assignment
from stemloop.formats.annotation import Transcript
from stemloop.runtime.errors import InputError


def _classes(path: Path, known: Mapping[str, int], transcripts: int) -> tuple[sparse.csr_array, np.ndarray]:
    """After the names, a line has a class's size, its transcripts, their weights and its reads."""
    with gzip.open(path, "rt") as file:
        names, classes = int(file.readline()), int(file.readline())
        numbers = np.array([known.get(file.readline().strip(), 0) for _ in range(names)])  # no class has a decoy
        values = np.fromstring(file.read(), sep=" ") if classes else np.zeros(0)
    lines = np.zeros(classes + 1, np.int64)
    for number in range(classes):
        lines[number + 1] = lines[number] + 2 * int(values[lines[number]]) + 2
    sizes = values[lines[:-1]].astype(np.int64)
    bounds = np.cumsum([0, *sizes])
    places = np.arange(bounds[-1]) + np.repeat(lines[:-1] + 1 - bounds[:-1], sizes)
    parts = values[places + np.repeat(sizes, sizes)], numbers[values[places].astype(np.int64)], bounds
    return sparse.csr_array(parts, (classes, transcripts)), values[lines[1:] - 1]


def _read_run(folder: Path, models: Sequence[Transcript]) -> Assignment:
    table = pd.read_csv(folder / "quant.sf", sep="\t", converters={"Name": str}, quoting=3)
    known = {model.contig: k for k, model in enumerate(models)} | {model.id: k for k, model in enumerate(models)}
    if foreign := [name for name in table["Name"] if name not in known]:
        raise InputError(f"bias.salmon_index has {len(foreign):,} transcript(s) that the reference lacks: {foreign[0]}")
    numbers = np.array([known[name] for name in table["Name"]])
    reads, lengths = np.zeros(len(models)), np.array([float(model.length) for model in models])
    reads[numbers], lengths[numbers] = table["NumReads"], np.maximum(table["EffectiveLength"], 1)
    weights, class_reads = _classes(folder / "aux_info/eq_classes.txt.gz", known, len(models))
    weights.data *= lengths[weights.indices]  # salmon has divided by them
    return Assignment(reads, lengths, weights, class_reads)


def read_salmon(folder: Path, models: Sequence[Transcript]) -> Assignment:
    """A sample's runs, which are the subfolders. One in which no read mapped has written no classes."""
    runs = [_read_run(path.parents[1], models) for path in sorted(folder.glob("*/aux_info/eq_classes.txt.gz"))]
    lengths = np.array([float(model.length) for model in models])
    nothing = Assignment(np.zeros(len(models)), lengths, sparse.csr_array((0, len(models))), np.zeros(0))
    return Assignment.pooled(runs or [nothing])


def write_quant(path: Path, models: Sequence[Transcript], assignment: Assignment) -> None:
    rows = zip(models, assignment.effective_lengths, assignment.tpm, assignment.reads, strict=True)
    with path.open("w", encoding="utf-8") as file:
        file.write("Name\tLength\tEffectiveLength\tTPM\tNumReads\n")
        file.writelines(f"{t.id}\t{t.length}\t{length:.3f}\t{tpm:.6f}\t{reads:.3f}\n" for t, length, tpm, reads in rows)
