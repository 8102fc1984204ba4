"""`annotate`: MUSES structures for any number of RNAs, a shard at a time."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.config import Config
from stemloop.errors import InputError
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import read_records, read_structures, stream_records
from stemloop.formats.records import Record, length_of
from stemloop.jobs.predictions import pair_probabilities
from stemloop.jobs.rna_tables import HEADER, compressed_text, rna_table
from stemloop.jobs.stored import restore, store
from stemloop.parallel import batches, ordered_map
from stemloop.predictors.muses import Opinions, score_weights, weight_grid
from stemloop.predictors.outside import run_outside
from stemloop.provenance import write_run_record
from stemloop.structure.decoders import mea

_BASES_AT_ONCE = 500_000  # whose pair probabilities are held in memory


def split_inputs(shards: Path, inputs: Sequence[str], shard_bases: int) -> None:
    shards.mkdir(parents=True)
    bare = (Record(record.id, record.sequence, family=record.family) for record in stream_records(map(Path, inputs)))
    for number, shard in enumerate(batches(bare, length_of, shard_bases)):
        store(shard, shards / f"{number:06d}.pickle")


def store_validation(shard: Path, valid: Sequence[str]) -> None:
    store(read_records(map(Path, valid)), shard)


def run_member(shard: Path, predictions: Path, program: str, checkpoints: Path | None = None) -> None:
    run_outside(program, restore(shard), predictions, checkpoints)


def _opinions(
    members: Sequence[Config], records: Sequence[Record], outside: Sequence[Path], threads: int
) -> list[Opinions]:
    """`outside` holds the folders of the programs that ran beforehand, each below a folder of the program's name."""
    ran = {folder.parent.name: str(folder) for folder in outside}
    columns = []
    for member in members:
        predictions = pair_probabilities(ran.get(member["source"]) or member["source"], records, threads)
        if missing := next((record for record, pairs in zip(records, predictions, strict=True) if pairs is None), None):
            raise InputError(
                f"annotate.members: {member['name']} has no prediction for record {missing.id!r}: "
                "none of its structures has that RNA's sequence"
            )
        columns.append(predictions)
    return [Opinions.of(row) for row in zip(*columns, strict=True)]


def choose_weights(
    weights: Path,
    members: Sequence[Config],
    gamma: float,
    valid: Sequence[str],
    threads: int,
    outside: Sequence[Path] = (),
) -> None:
    """Write the weights and gamma to use, and with validation sets the search that chose them."""
    chosen: Config = {"weights": [member["weight"] for member in members], "gamma": gamma, "search": []}
    if valid:
        sets = []
        for source in valid:
            records = [replace(record, style="") for record in read_structures([Path(source)])]  # as in the shards
            sets.append(
                [
                    *zip(
                        _opinions(members, records, outside, threads),
                        (record.structure for record in records),
                        strict=True,
                    )
                ]
            )
        grid = weight_grid(len(members))
        parts = ordered_map(
            partial(_score_part, sets), [grid[first::threads] for first in range(min(threads, len(grid)))], threads
        )
        search = sorted((trial for part in parts for trial in part), key=lambda trial: (-trial["f1"], trial["weights"]))
        chosen = search[0] | {"search": search}
    if not any(chosen["weights"]):
        raise InputError("annotate.members: every weight is 0")
    weights.write_text(json.dumps(chosen))


def _score_part(sets: Sequence, grid: Sequence[Sequence[float]]) -> list[Config]:
    return [
        {"weights": weights} | dict(zip(("f1", "gamma"), score_weights(sets, weights), strict=True)) for weights in grid
    ]


def _annotated(
    records: Sequence[Record], members: Sequence[Config], chosen: Config, outside: Sequence[Path], threads: int
) -> Iterator[tuple[Record, float]]:
    used = [(member, weight) for member, weight in zip(members, chosen["weights"], strict=True) if weight]
    for part in batches(records, length_of, _BASES_AT_ONCE):
        for record, opinions in zip(
            part, _opinions([member for member, _ in used], part, outside, threads), strict=True
        ):
            pairs = opinions.blend([weight for _, weight in used])
            structure = mea(pairs, chosen["gamma"])
            yield replace(record, structure=structure, style="complete"), float(pairs.confidence(structure).mean())


def annotate_shard(
    shard: Path,
    weights: Path,
    table: Path,
    tally: Path,
    members: Sequence[Config],
    threads: int,
    outside: Sequence[Path] = (),
) -> None:
    counts: dict[str, Counter[int]] = {"length": Counter(), "paired": Counter(), "confidence": Counter()}
    with rna_table(table) as add:
        for record, confidence in _annotated(
            restore(shard), members, json.loads(weights.read_text()), outside, threads
        ):
            add(record)
            counts["length"][len(record.sequence)] += 1
            counts["paired"][round(100 * np.mean(record.structure != UNPAIRED))] += 1
            counts["confidence"][round(100 * confidence)] += 1
    tally.write_text(json.dumps(counts))


def gather_shards(
    tables: Sequence[Path], tallies: Sequence[Path], weights: Path, structures: Path, record: Path, options: Config
) -> None:
    with compressed_text(structures) as whole:
        whole.write(HEADER)
        for table in tables:
            whole.write(gzip.decompress(table.read_bytes()).decode().removeprefix(HEADER))
    counts = Counter[tuple[str, int]]()
    for tally in tallies:
        by_measure: Mapping[str, Mapping[str, int]] = json.loads(tally.read_text())
        counts.update(
            {(measure, int(value)): rnas for measure, values in by_measure.items() for value, rnas in values.items()}
        )
    rows = [(*key, rnas) for key, rnas in sorted(counts.items())]
    write_frame(pd.DataFrame(rows, columns=["measure", "value", "rnas"]), record.parent / "distributions.tsv")

    chosen = json.loads(weights.read_text())
    columns = [*(f"weight_{number}" for number in range(1, len(options["members"]) + 1)), "gamma", "f1"]
    trials = [(*trial["weights"], trial["gamma"], trial["f1"]) for trial in chosen["search"]]
    write_frame(pd.DataFrame(trials, columns=columns), record.parent / "weight_search.tsv")
    facts = {"weights": chosen["weights"], "gamma": chosen["gamma"], "shards": len(tables)}
    write_run_record(record, "annotate", options, ("numpy", "numba", "ViennaRNA"), {}, **facts)
