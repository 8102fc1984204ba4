"""Running salmon."""

import logging
from collections.abc import Sequence
from pathlib import Path

from stemloop.jobs.bias.tools import qc_folder, read_files, unless_given
from stemloop.runtime.errors import InputError
from stemloop.runtime.programs import run

log = logging.getLogger(__name__)


def build_salmon_index(reference: Path, salmon_index: Path, k: int, extra: Sequence[str], threads: int) -> None:
    # salmon's k must be odd, and well below the length of a read.
    options = ["--threads", threads, "--kmerLen", min(2 * k // 3 | 1, 31), "--keepDuplicates"]
    files = ["--transcripts", reference / "transcripts.fa", "--index", salmon_index]
    run(["salmon", "--no-version-check", "index", *unless_given([*files, *options], extra)])


def salmon(
    lanes: Sequence[Path],
    salmon_index: Path,
    mapped: Path,
    qc: Path,
    sample: str,
    fragment_length: int,
    extra: Sequence[str],
    threads: int,
) -> None:
    """One run for a sample's paired lanes and one for its single ones, each in a folder of `mapped`."""
    qc_folder(qc, "salmon", "--version")
    mapped.mkdir(parents=True)
    for layout, flags in (("paired", ["--mates1", "--mates2"]), ("single", ["--unmatedReads"])):
        if groups := [files for files in read_files(lanes) if len(files) == len(flags)]:
            options: list[object] = ["--index", salmon_index, "--libType", "A", "--threads", threads]
            reads = [word for mate, flag in enumerate(flags) for word in (flag, *(own[mate] for own in groups))]
            options += ["--fldMean", fragment_length, "--fldSD", fragment_length // 4] * (layout == "single")
            options += ["--dumpEqWeights", "--minAssignedFrags", 1, "--output", mapped / layout]
            try:
                run(["salmon", "--no-version-check", "quant", *unless_given(options, extra), *reads])
            except InputError:
                summary = mapped / layout / "aux_info/meta_info.json"
                if not summary.exists() or "insufficient_assigned_fragments" not in summary.read_text():
                    raise
                log.warning("sample %r: none of its %s reads maps to a transcript", sample, layout)
