"""`curate`: from any collection of RNAs to training, validation and test sets that do not leak."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from stemloop.datasets.curation import STEPS, Dropped, Pool, quality_fault
from stemloop.datasets.rna_tables import compressed_text, rna_table
from stemloop.datasets.similarity import nearest_neighbours, similar_pairs
from stemloop.datasets.splits import SPLITS, split_rnas
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import make_ids_unique, read_records, stream_records
from stemloop.formats.records import Record
from stemloop.formats.tables import text_cell
from stemloop.jobs.curate.files import CuratedSets, CurateTables
from stemloop.jobs.curate.options import CurateInput, CurateOptions, FilterOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.programs import program_version
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore, store

MAX_RNAS = 1_000_000  # the audit compares every two
_NEIGHBOUR_COLUMNS = ["split", "id", "other", "identity"]


class FilteredInputs(NamedTuple):
    pool: Pool
    holdout: list[Record]
    versions: dict[str, str]  # of the programs that filtered them


def _read_inputs(inputs: Sequence[CurateInput]) -> Iterator[Record]:
    for source in inputs:
        count, faults = 0, []
        for record in stream_records([Path(source.path)], keep_faulty=True):
            count += 1
            faults += [record.fault] * bool(record.fault)
            record.style = (source.style or record.style or "complete") if record.structure is not None else ""
            yield record
        if len(faults) > count / 2:
            raise InputError(f"{source.path}: {faults[0]}")


def filter_inputs(pool: Path, inputs: Sequence[CurateInput], options: FilterOptions, threads: int) -> None:
    records = []
    for record in _read_inputs(inputs):
        records.append(record)
        if len(records) > MAX_RNAS:
            raise InputError(f"the inputs hold over {MAX_RNAS:,} RNAs, too many to audit; set curate.split to stream")
    make_ids_unique(records)
    holdout = read_records(map(Path, options.holdout))
    filtered = Pool()
    filtered.add(records, options)
    filtered.drop_duplicates()
    versions = {"cd-hit-est": program_version(["cd-hit-est", "-h"])}
    with tempfile.TemporaryDirectory(dir=pool.parent) as name:
        scratch = pool.parent / Path(name).name  # relative, as BLAST takes a space in a path for a separator
        if filtered.records:
            filtered.cluster(options.identity, options.keep == "all", scratch, threads)
        if filtered.records and holdout:
            filtered.avoid(holdout, options.identity, scratch, threads)
            versions["blastn"] = program_version(["blastn", "-version"])
    _require_some(len(filtered.records), Counter(dropped.step for dropped in filtered.dropped))
    store(FilteredInputs(filtered, holdout, versions), pool)


def _require_some(kept: int, steps: Counter[str]) -> None:
    if not kept:
        raise InputError(
            "no RNA is left; dropped: " + ", ".join(f"{count:,} at {step!r}" for step, count in steps.items())
        )


def _write_results(sets: CuratedSets, tables: CurateTables, outcomes: Iterable[tuple[Record, str] | Dropped]) -> None:
    """Write each RNA to its split or to the dropped ones, and the counts that the report shows."""
    steps = Counter[str]()
    lengths = Counter[tuple[int, str]]()
    families = Counter[tuple[str, str]]()
    with ExitStack() as stack:
        add = {name: stack.enter_context(rna_table(sets.named()[name])) for name in SPLITS}
        dropped = stack.enter_context(compressed_text(sets.dropped))
        dropped.write("id\tstep\treason\n")
        for outcome in outcomes:
            if isinstance(outcome, Dropped):
                dropped.write(f"{text_cell(outcome.id)}\t{outcome.step}\t{text_cell(outcome.reason)}\n")
                steps[outcome.step] += 1
                lengths[outcome.length, "dropped"] += 1
            else:
                record, split = outcome
                add[split](record)
                lengths[len(record.sequence), split] += 1
                families[record.family, split] += 1
    _require_some(families.total(), steps)
    removed = np.array([0, *(steps[step] for step in STEPS)])
    write_frame(
        pd.DataFrame({"step": ["input", *STEPS], "dropped": removed, "left": lengths.total() - removed.cumsum()}),
        tables.steps,
    )
    for path, key, counts, columns in (
        (tables.lengths, "length", lengths, (*SPLITS, "dropped")),
        (tables.families, "family", families, SPLITS),
    ):
        table = pd.Series(counts).unstack(fill_value=0).reindex(columns=columns, fill_value=0)
        write_frame(table.rename_axis(key).reset_index(), path)


def _audit(members: dict[str, list[Record]], identity: float, threads: int) -> pd.DataFrame:
    """Each held-out RNA's nearest training RNA, found afresh so that a fault in the split cannot pass."""
    train, rows = members.pop("train"), []
    for split, records in members.items() if train else ():
        nearest, identities = nearest_neighbours([r.sequence for r in records], [r.sequence for r in train], threads)
        assert not (identities >= identity).any(), f"the {split} set leaks"
        rows += [
            (split, record.id, train[k].id, value)
            for record, k, value in zip(records, nearest, identities, strict=True)
        ]
    return pd.DataFrame(rows, columns=_NEIGHBOUR_COLUMNS)


def split_pool(
    pool: Path, sets: CuratedSets, tables: CurateTables, record: Path, options: CurateOptions, threads: int
) -> None:
    filtered, holdout, versions = restore(pool, FilteredInputs)
    rng = np.random.default_rng(options.seed)
    filtered.sample(options.sample, rng)
    records: list[Record] = filtered.records
    if options.split == "family" and not any(rna.family for rna in records):
        raise InputError("curate.split is family, but no input names a family")
    links = np.concatenate(
        [filtered.cluster_links(), similar_pairs(filtered.sequences, options.identity, threads)], axis=1
    )
    splits, leaks = split_rnas([rna.family for rna in records], links, options.split, options.shares, rng)
    filtered.drop(
        "leak", {k: f"resembles {records[other].id} of the {SPLITS[splits[other]]} set" for k, other in leaks.items()}
    )
    placed = [
        (rna, SPLITS[split]) for k, (rna, split) in enumerate(zip(records, splits, strict=True)) if k not in leaks
    ]
    members = {name: [rna for rna, split in placed if split == name] for name in SPLITS}
    write_frame(_audit(members | {"holdout": holdout}, options.identity, threads), tables.neighbours)
    _write_results(sets, tables, [*placed, *filtered.dropped])
    write_run_record(record, "curate", options, ("numpy", "rapidfuzz"), versions)


def split_stream(
    sets: CuratedSets, tables: CurateTables, record: Path, inputs: Sequence[CurateInput], options: CurateOptions
) -> None:
    """Filter and split in constant memory. A hash of the sequence decides, so copies stay together."""
    bounds = np.cumsum(options.shares) / sum(options.shares) * options.sample

    def outcome(rna: Record) -> tuple[Record, str] | Dropped:
        digest = hashlib.blake2b(rna.sequence.encode(), digest_size=6, key=str(options.seed).encode()).digest()
        draw = int.from_bytes(digest) / 2**48
        drawn = next(((rna, split) for split, bound in zip(SPLITS, bounds, strict=True) if draw < bound), None)
        return quality_fault(rna, options) or drawn or Dropped(rna.id, "sampling", "not drawn", len(rna.sequence))

    _write_results(sets, tables, map(outcome, _read_inputs(inputs)))
    write_frame(pd.DataFrame(columns=_NEIGHBOUR_COLUMNS), tables.neighbours)
    write_run_record(record, "curate", options, ["numpy"])
