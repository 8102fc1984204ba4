"""`stemloop fold` without --out: RNAfold's layout on standard output, and no files."""

import math
from collections import defaultdict
from contextlib import closing
from dataclasses import replace

from stemloop.jobs.fold.changes import changes_from_files
from stemloop.jobs.fold.inputs import announce_method, read_inputs
from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.changes import Change
from stemloop.predictors.folded import Folded
from stemloop.predictors.many import fold_records
from stemloop.runtime.errors import InputError
from stemloop.structure.helices import listed


def _entry(name: str, sequence: str, structure: str, energy: float) -> str:
    return f">{name}\n{sequence}\n{structure} ({energy:6.2f})"


def _folded_entry(rna: Folded) -> str:
    entry = _entry(rna.id, rna.sequence, rna.structure, rna.energy)
    if (binding := rna.binding) is None:
        return entry
    if not binding.helices:
        return f"{entry}\n# the strands do not pair"
    energy = "undefined" if math.isnan(binding.energy) else f"{binding.energy:.2f}"
    return f"{entry}\n# binding energy {energy}; paired {listed(binding.helices)}"


def _change_entry(own: Change) -> str:
    rank = f", rank {own.rank} among {own.ranked} substitutions" if own.rank else ""
    helices = f"gained {listed(own.helices_gained) or 'none'}, lost {listed(own.helices_lost) or 'none'}"
    entry = _entry(f"{own.id} {own.variant}", own.sequence, own.structure, own.energy)
    return f"{entry}\n# bases {own.start}-{own.end}: {own.change:.1f} pairs change{rank}; helices {helices}"


def print_structures(options: FoldOptions, threads: int) -> None:
    for name in ("export", "accessibility"):
        if getattr(options, name):
            raise InputError(f"--{name} writes files, so name their folder with --out")
    records, changes = read_inputs(options), defaultdict(list)
    announce_method(records, options)
    for change in changes_from_files(records, options, threads) if options.compares else ():
        changes[change.id].append(_change_entry(change))
    with closing(fold_records(records, replace(options, samples=0), threads, _folded_entry)) as entries:
        for record, entry in zip(records, entries, strict=True):
            print(entry, *changes[record.id], sep="\n")
