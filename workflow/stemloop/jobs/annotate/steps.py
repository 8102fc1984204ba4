"""`annotate`: MUSES structures for any number of RNAs, a shard at a time."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from stemloop.datasets.rna_tables import HEADER, compressed_text, rna_table
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import read_records, read_structures, stream_records
from stemloop.formats.records import Record, length_of
from stemloop.jobs.annotate.files import AnnotateTables
from stemloop.jobs.annotate.options import AnnotateOptions, Member
from stemloop.jobs.fold.predictions import pair_probabilities
from stemloop.predictors.muses import MemberProbabilities, score_weights, weight_grid
from stemloop.predictors.outside import run_outside
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import batches, ordered_map
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore, restore_list, store
from stemloop.structure.decoders import mea

_BASES_AT_ONCE = 500_000  # whose pair probabilities are held in memory


class Trial(NamedTuple):
    weights: Sequence[float]
    f1: float
    gamma: float


class ChosenWeights(NamedTuple):
    weights: Sequence[float]
    gamma: float
    search: list[Trial]  # best first; empty without validation sets


def split_inputs(shards: Path, inputs: Sequence[str], shard_bases: int) -> None:
    shards.mkdir(parents=True)
    bare = (Record(record.id, record.sequence, family=record.family) for record in stream_records(map(Path, inputs)))
    for number, shard in enumerate(batches(bare, length_of, shard_bases)):
        store(shard, shards / f"{number:06d}.pickle")


def store_validation(shard: Path, valid: Sequence[str]) -> None:
    store(read_records(map(Path, valid)), shard)


def run_member(shard: Path, predictions: Path, program: str, checkpoints: Path | None = None) -> None:
    run_outside(program, restore_list(shard, Record), predictions, checkpoints)


def _member_probabilities(
    members: Sequence[Member], records: Sequence[Record], outside: Sequence[Path], threads: int
) -> list[MemberProbabilities]:
    """`outside` holds the folders of the programs that ran beforehand, each below a folder of the program's name."""
    ran = {folder.parent.name: str(folder) for folder in outside}
    columns = []
    for member in members:
        predictions = pair_probabilities(ran.get(member.source) or member.source, records, threads)
        if missing := next((record for record, pairs in zip(records, predictions, strict=True) if pairs is None), None):
            raise InputError(
                f"annotate.members: {member.name} has no prediction for record {missing.id!r}: "
                "none of its structures has that RNA's sequence"
            )
        columns.append(predictions)
    return [MemberProbabilities.of(row) for row in zip(*columns, strict=True)]


def choose_weights(
    weights: Path,
    members: Sequence[Member],
    gamma: float,
    valid: Sequence[str],
    threads: int,
    outside: Sequence[Path] = (),
) -> None:
    """Write the weights and gamma to use, and with validation sets the search that chose them."""
    chosen = ChosenWeights([member.weight for member in members], gamma, [])
    if valid:
        sets = []
        for source in valid:
            records = [replace(record, style="") for record in read_structures([Path(source)])]  # as in the shards
            sets.append(
                [
                    *zip(
                        _member_probabilities(members, records, outside, threads),
                        (record.structure for record in records),
                        strict=True,
                    )
                ]
            )
        grid = weight_grid(len(members))
        parts = ordered_map(
            partial(_score_part, sets), [grid[first::threads] for first in range(min(threads, len(grid)))], threads
        )
        search = sorted((trial for part in parts for trial in part), key=lambda trial: (-trial.f1, trial.weights))
        chosen = ChosenWeights(search[0].weights, search[0].gamma, search)
    if not any(chosen.weights):
        raise InputError("annotate.members: every weight is 0")
    store(chosen, weights)


def _score_part(sets: Sequence, grid: Sequence[Sequence[float]]) -> list[Trial]:
    return [Trial(weights, *score_weights(sets, weights)) for weights in grid]


def _annotated(
    records: Sequence[Record], members: Sequence[Member], chosen: ChosenWeights, outside: Sequence[Path], threads: int
) -> Iterator[tuple[Record, float]]:
    used = [(member, weight) for member, weight in zip(members, chosen.weights, strict=True) if weight]
    for part in batches(records, length_of, _BASES_AT_ONCE):
        for record, by_member in zip(
            part, _member_probabilities([member for member, _ in used], part, outside, threads), strict=True
        ):
            pairs = by_member.blend([weight for _, weight in used])
            structure = mea(pairs, chosen.gamma)
            yield replace(record, structure=structure, style="complete"), float(pairs.confidence(structure).mean())


def annotate_shard(
    shard: Path,
    weights: Path,
    table: Path,
    tally: Path,
    members: Sequence[Member],
    threads: int,
    outside: Sequence[Path] = (),
) -> None:
    counts: dict[str, Counter[int]] = {"length": Counter(), "paired": Counter(), "confidence": Counter()}
    with rna_table(table) as add:
        for record, confidence in _annotated(
            restore_list(shard, Record), members, restore(weights, ChosenWeights), outside, threads
        ):
            add(record)
            counts["length"][len(record.sequence)] += 1
            counts["paired"][round(100 * np.mean(record.structure != UNPAIRED))] += 1
            counts["confidence"][round(100 * confidence)] += 1
    tally.write_text(json.dumps(counts))


def gather_shards(
    parts: Sequence[Path],
    tallies: Sequence[Path],
    weights: Path,
    structures: Path,
    tables: AnnotateTables,
    record: Path,
    options: AnnotateOptions,
) -> None:
    with compressed_text(structures) as whole:
        whole.write(HEADER)
        for table in parts:
            whole.write(gzip.decompress(table.read_bytes()).decode().removeprefix(HEADER))
    counts = Counter[tuple[str, int]]()
    for tally in tallies:
        by_measure: Mapping[str, Mapping[str, int]] = json.loads(tally.read_text())
        counts.update(
            {(measure, int(value)): rnas for measure, values in by_measure.items() for value, rnas in values.items()}
        )
    rows = [(*key, rnas) for key, rnas in sorted(counts.items())]
    write_frame(pd.DataFrame(rows, columns=["measure", "value", "rnas"]), tables.distributions)

    chosen = restore(weights, ChosenWeights)
    columns = [*(f"weight_{number}" for number in range(1, len(options.members) + 1)), "gamma", "f1"]
    trials = [(*trial.weights, trial.gamma, trial.f1) for trial in chosen.search]
    write_frame(pd.DataFrame(trials, columns=columns), tables.weight_search)
    facts = {"weights": chosen.weights, "gamma": chosen.gamma, "shards": len(parts)}
    write_run_record(record, "annotate", options, ("numpy", "numba", "ViennaRNA"), {}, **facts)
