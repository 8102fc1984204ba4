"""`curate`: from any collection of RNAs to training, validation and test sets that do not leak."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.config import Config
from stemloop.datasets.curation import STEPS, Dropped, Pool, quality_fault
from stemloop.datasets.similarity import nearest_neighbours, similar_pairs
from stemloop.datasets.splits import SPLITS, split_rnas
from stemloop.errors import InputError
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import make_ids_unique, read_records, stream_records
from stemloop.formats.records import Record
from stemloop.formats.tables import text_cell
from stemloop.jobs.rna_tables import compressed_text, rna_table
from stemloop.jobs.stored import restore, store
from stemloop.programs import program_version
from stemloop.provenance import write_run_record

MAX_RNAS = 1_000_000  # the audit compares every two
_NEIGHBOUR_COLUMNS = ["split", "id", "other", "identity"]


def _read_inputs(sources: Sequence[Config]) -> Iterator[Record]:
    for source in sources:
        count, faults = 0, []
        for record in stream_records([Path(source["path"])], keep_faulty=True):
            count += 1
            faults += [record.fault] * bool(record.fault)
            record.style = (source["style"] or record.style or "complete") if record.structure is not None else ""
            yield record
        if len(faults) > count / 2:
            raise InputError(f"{source['path']}: {faults[0]}")


def filter_inputs(pool: Path, sources: Sequence[Config], options: Config, threads: int) -> None:
    records = []
    for record in _read_inputs(sources):
        records.append(record)
        if len(records) > MAX_RNAS:
            raise InputError(f"the inputs hold over {MAX_RNAS:,} RNAs, too many to audit; set curate.split to stream")
    make_ids_unique(records)
    holdout = read_records(map(Path, options["holdout"]))
    filtered = Pool()
    filtered.add(records, options)
    filtered.drop_duplicates()
    versions = {"cd-hit-est": program_version(["cd-hit-est", "-h"])}
    with tempfile.TemporaryDirectory(dir=pool.parent) as name:
        scratch = pool.parent / Path(name).name  # relative, as BLAST takes a space in a path for a separator
        if filtered.records:
            filtered.cluster(options["identity"], options["keep"] == "all", scratch, threads)
        if filtered.records and holdout:
            filtered.avoid(holdout, options["identity"], scratch, threads)
            versions["blastn"] = program_version(["blastn", "-version"])
    _require_some(len(filtered.records), Counter(dropped.step for dropped in filtered.dropped))
    store((filtered, holdout, versions), pool)


def _require_some(kept: int, steps: Counter[str]) -> None:
    if not kept:
        raise InputError(
            "no RNA is left; dropped: " + ", ".join(f"{count:,} at {step!r}" for step, count in steps.items())
        )


def _write_results(folder: Path, outcomes: Iterable[tuple[Record, str] | Dropped]) -> None:
    """Write each RNA to its split or to the dropped ones, and the counts that the report shows."""
    steps, lengths, families = Counter[str](), Counter[tuple[int, str]](), Counter[tuple[str, str]]()
    with ExitStack() as stack:
        add = {name: stack.enter_context(rna_table(folder / f"{name}.tsv.gz")) for name in SPLITS}
        dropped = stack.enter_context(compressed_text(folder / "dropped.tsv.gz"))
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
        folder / "steps.tsv",
    )
    for name, key, counts, columns in (
        ("lengths", "length", lengths, (*SPLITS, "dropped")),
        ("families", "family", families, SPLITS),
    ):
        table = pd.Series(counts).unstack(fill_value=0).reindex(columns=columns, fill_value=0)
        write_frame(table.rename_axis(key).reset_index(), folder / f"{name}.tsv")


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


def _shares(options: Config) -> list[float]:
    if not options["shares"][0]:
        raise InputError("curate.shares: the training set's share must be above 0")
    return options["shares"]


def split_pool(pool: Path, record: Path, options: Config, threads: int) -> None:
    filtered, holdout, versions = restore(pool)
    rng = np.random.default_rng(options["seed"])
    filtered.sample(options["sample"], rng)
    records: list[Record] = filtered.records
    if options["split"] == "family" and not any(rna.family for rna in records):
        raise InputError("curate.split is family, but no input names a family")
    links = np.concatenate(
        [filtered.cluster_links(), similar_pairs(filtered.sequences, options["identity"], threads)], axis=1
    )
    splits, leaks = split_rnas([rna.family for rna in records], links, options["split"], _shares(options), rng)
    filtered.drop(
        "leak", {k: f"resembles {records[other].id} of the {SPLITS[splits[other]]} set" for k, other in leaks.items()}
    )
    placed = [
        (rna, SPLITS[split]) for k, (rna, split) in enumerate(zip(records, splits, strict=True)) if k not in leaks
    ]
    members = {name: [rna for rna, split in placed if split == name] for name in SPLITS}
    write_frame(_audit(members | {"holdout": holdout}, options["identity"], threads), record.parent / "neighbours.tsv")
    _write_results(record.parent, [*placed, *filtered.dropped])
    write_run_record(record, "curate", options, ("numpy", "rapidfuzz"), versions)


def split_stream(record: Path, sources: Sequence[Config], options: Config) -> None:
    """Filter and split in constant memory. A hash of the sequence decides, so copies stay together."""
    if options["holdout"]:
        raise InputError("curate.holdout cannot be honoured when split is stream, which compares no sequences")
    bounds = np.cumsum(_shares(options)) / sum(options["shares"]) * options["sample"]

    def outcome(rna: Record) -> tuple[Record, str] | Dropped:
        digest = hashlib.blake2b(rna.sequence.encode(), digest_size=6, key=str(options["seed"]).encode()).digest()
        draw = int.from_bytes(digest) / 2**48
        drawn = next(((rna, split) for split, bound in zip(SPLITS, bounds, strict=True) if draw < bound), None)
        return quality_fault(rna, options) or drawn or Dropped(rna.id, "sampling", "not drawn", len(rna.sequence))

    _write_results(record.parent, map(outcome, _read_inputs(sources)))
    write_frame(pd.DataFrame(columns=_NEIGHBOUR_COLUMNS), record.parent / "neighbours.tsv")
    write_run_record(record, "curate", options, ["numpy"])
