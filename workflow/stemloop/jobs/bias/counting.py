"""`bias`, from alignments to each sample's coverages."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pysam

from stemloop.bias.alignments import multimapper_share, read_bam
from stemloop.bias.coverage import Target, choose_members, sample_coverage, transcript_target
from stemloop.bias.fastq import read_fastq
from stemloop.bias.kmers import Reads
from stemloop.bias.library import SequencingLibrary, Tally, describe_library, tally_reads
from stemloop.bias.panel import Panel, choose_panel
from stemloop.bias.reference import check_contig_names, load_models, load_sequences
from stemloop.bias.salmon import read_salmon
from stemloop.bias.spike_ins import spike_in_coverage, spike_in_panel, spike_in_target
from stemloop.jobs.bias.options import CountingOptions, PanelOptions
from stemloop.jobs.bias.records import SampleCoverage
from stemloop.jobs.bias.tools import read_files
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import ordered_map
from stemloop.runtime.stored import restore, restore_list, store

log = logging.getLogger(__name__)


def summarise_alignments(
    lanes: Sequence[Path], qc: Path, reference: Path, summary: Path, sample: str, min_aligned: float
) -> None:
    models = load_models(reference)
    with pysam.AlignmentFile(str(lanes[0]), check_sq=False) as file:
        check_contig_names(file.references, dict.fromkeys(model.contig for model in models), "the BAM", "the reference")
    # A line of flagstat has the reads that passed and failed the vendor's filter, then what they are.
    lines = re.findall(r"(?m)^(\d+) \+ (\d+) ([a-z ]*[a-z])", next(qc.glob("*.flagstat")).read_text())
    totals = {name: int(passed) + int(failed) for passed, failed, name in lines}
    facts = {
        "reads": totals["primary"],
        "aligned": totals["primary mapped"],
        "duplicates": totals["primary duplicates"],
    }
    if not facts["reads"]:
        raise InputError("no read is left after trimming")
    if facts["aligned"] < max(min_aligned * facts["reads"], 1):
        raise InputError(
            f"only {facts['aligned']:,} of {facts['reads']:,} reads aligned; check the reference, "
            "or lower bias.min_aligned"
        )
    summary.write_text(json.dumps(facts | {"multimapper_share": multimapper_share(lanes), "sample": sample}))


def make_panel(panel: Path, options: PanelOptions, reference: Path | None = None, mapped: Path | None = None) -> None:
    if options.spike_in:
        store(spike_in_panel(options.spike_in), panel)
        return
    assert reference and mapped
    models = load_models(reference)
    reads = read_salmon(mapped, models).reads
    sizes = {"target_count": options.target_count, "model_genes": options.model_genes, "k": options.k}
    store(choose_panel(models, load_sequences(reference), reads, names=options.targets, **sizes), panel)


def _batches(
    bam: Path | None, lanes: Sequence[Path], options: CountingOptions, threads: int
) -> Iterator[tuple[Reads, Reads]]:
    if bam:
        yield from read_bam(
            bam,
            threads,
            primary_only=options.primary_only,
            keep_duplicates=options.keep_duplicates,
            keep_multimappers=options.keep_multimappers,
        )
    for files in read_files(lanes):
        yield from read_fastq(files, threads)


def count_sample(
    panel: Path,
    library: Path,
    sample: str,
    declared: str,
    options: CountingOptions,
    threads: int,
    bam: Path | None = None,
    lanes: Sequence[Path] = (),
) -> None:
    chosen = restore(panel, Panel)
    batches = _batches(bam, lanes, options, threads)
    tally = tally_reads(chosen, batches, overlap_once=options.overlap_once, place=bool(chosen.models))
    if not chosen.models:
        store(tally, library)
        return
    if not tally.kmers.any() and bam is None:
        raise InputError("no read holds a k-mer of any target; check that the reference is the right one")
    described = describe_library(chosen, tally, declared, options.fragment_length)
    if declared not in ("auto", described.strandedness):
        log.warning(
            "sample %r is declared %s, but its reads are %s, which is used", sample, declared, described.strandedness
        )
    store(described, library)


def _target(panel: Panel, choice: tuple[int, bool]) -> Target:
    return transcript_target(panel, *choice)


def make_targets(panel: Path, library: Path, targets: Path, threads: int) -> None:
    chosen = restore(panel, Panel)
    if not chosen.models:
        store([spike_in_target(chosen, threads)], targets)
        return
    members = choose_members(chosen, restore(library, SequencingLibrary).abundance)
    store(list(ordered_map(partial(_target, chosen), members, threads)), targets)


def _read_counts(tally: Tally, k: int) -> dict[str, Any]:
    return {"counted_reads": int(tally.read_lengths.sum()), "shorter_than_k": int(tally.read_lengths[:k].sum())}


def measure_coverage(panel: Path, library: Path, targets: Path, coverage: Path, overlap_once: bool) -> None:
    chosen, wanted = restore(panel, Panel), restore_list(targets, Target)
    if not chosen.models:
        tally = restore(library, Tally)
        store(
            SampleCoverage([spike_in_coverage(chosen, tally, wanted[0])], _read_counts(tally, chosen.k), None), coverage
        )
        return
    counted = restore(library, SequencingLibrary)
    facts = _read_counts(counted.tally, chosen.k)
    facts |= {key: getattr(counted, key) for key in ("strandedness", "sense_share", "read_length", "fragment_length")}
    facts["layout"] = "paired" if counted.is_paired else "single"
    no_reads = Tally(np.zeros(0, np.int64), np.zeros((2, 0), np.int32), counted.tally.read_lengths)
    by_target = sample_coverage(chosen, counted, wanted, overlap_once)
    store(SampleCoverage(by_target, facts, replace(counted, tally=no_reads)), coverage)
