"""Each target in each sample: what was counted along it, and what even sequencing would have given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stemloop.bias.features import Floats, is_gc, window_means, window_mfe
from stemloop.bias.kmers import Counts, stranded_counts
from stemloop.bias.library import SequencingLibrary, length_quantiles
from stemloop.bias.panel import Panel
from stemloop.formats.alphabet import Bases, encode
from stemloop.formats.annotation import Transcript

STRAND_OF = {"forward": "forward", "reverse": "reverse", "unstranded": "both"}
# Where too few fragments fit before a transcript's end, starts say more about fragment length than about bias.
_LEAST_ROOM_MEASURED = 0.7  # with paired reads, which measure fragment lengths
_LEAST_ROOM_ASSUMED = 0.98  # with single reads


@dataclass(frozen=True)
class Target:
    member: int  # its place in the panel
    model: Transcript
    is_reported: bool
    kmers: list[str]
    gc: Floats
    mfe: Floats
    modelling: Counts
    bases: Bases | None  # None for a pool of spike-ins, whose k-mers do not overlap


@dataclass(frozen=True)
class Starts:
    """Reads by [strand, p], where p counts along the transcript (0) or its reverse complement (1)."""

    observed: Floats
    expected: Floats  # 0 where starts cannot be judged


@dataclass(frozen=True)
class TargetCoverage:
    target: Target
    counts: Counts  # of each k-mer
    weighted_modelling: Floats
    expected: Floats  # scaled to the counts' total
    first_reads: Starts | None  # one for each fragment, so they are independent
    all_reads: Starts | None


def choose_members(panel: Panel, abundance: Floats) -> list[tuple[int, bool]]:
    """For each choice the isoform that gives most reads, and whether it is reported."""
    share = abundance * [len(sequence) for sequence in panel.sequences]
    chosen: dict[int, bool] = {}
    for number, choice in enumerate(panel.choices):
        chosen.setdefault(max(choice, key=lambda member: share[member]), number < panel.reported)
    return list(chosen.items())


def transcript_target(panel: Panel, member: int, is_reported: bool) -> Target:
    sequence = panel.sequences[member]
    k = panel.k
    bases = encode(sequence)
    kmers = [sequence[start : start + k] for start in range(len(sequence) - k + 1)]
    gc = window_means(is_gc(bases), k)
    mfe = window_mfe(bases, k)
    return Target(member, panel.models[member], is_reported, kmers, gc, mfe, panel.modelling[member], bases)


def _even_coverage(library: SequencingLibrary, length: int, k: int, overlap_once: bool) -> Floats:
    """Each k-mer's count on one transcript, if every fragment that fits is as likely as any other."""
    kmers = np.arange(max(length - k + 1, 0))
    coverage = np.zeros(max(length - k + 1, 0))
    for size in np.clip(length_quantiles(library.fragment_lengths), k, max(length, k)):
        reach = max(min(library.read_length, size) - k, 0)
        far_start = max(size - k - reach, reach + 1) if library.is_paired and overlap_once else size - k - reach
        weights = (1.0, 1.0) if library.is_paired else library.first_read_strands
        # The read at each end holds the k-mers that lie between these two offsets into the fragment.
        for weight, (near, far) in zip(weights, ((0, reach), (far_start, size - k)), strict=True):
            coverage += weight * np.maximum(np.minimum(kmers - near, length - size) - np.maximum(kmers - far, 0) + 1, 0)
    return coverage


def _scaled_to_observed(expected: Floats, observed: Floats | Counts) -> Floats:
    return expected * (observed[expected > 0].sum() / max(expected.sum(), 1e-300))


def sample_coverage(
    panel: Panel, library: SequencingLibrary, targets: Sequence[Target], overlap_once: bool
) -> list[TargetCoverage]:
    index = panel.index
    members = range(len(panel.models))
    abundance = library.abundance + 1e-12  # a gene without reads still has a shape
    ids = np.concatenate([index.kmer_ids(member) for member in members])
    shapes = [_even_coverage(library, index.length(member), panel.k, overlap_once) for member in members]
    owners = np.repeat(members, [len(shape) for shape in shapes])
    weighted = np.bincount(ids, abundance[owners] * (ids > 0), len(index.text))
    even = np.bincount(ids, abundance[owners] * np.concatenate(shapes) * (ids > 0), len(index.text))
    mates = range(1 + library.is_paired)
    observed = np.array([library.starts_by_seed(panel, mate) for mate in mates])
    expected = np.array([library.exposure(panel, mate) @ abundance for mate in mates])
    least_room = _LEAST_ROOM_MEASURED if library.is_paired else _LEAST_ROOM_ASSUMED

    coverages = []
    for target in targets:
        kmer_ids = index.kmer_ids(target.member)
        seeds = panel.seeds.start_ids(target.member)
        counts = stranded_counts(index, library.tally.kmers, target.member, STRAND_OF[library.strandedness])
        of_gene = sum(abundance[member] for member in members if panel.models[member].gene == target.model.gene)
        _, which, repeats = np.unique(seeds, return_inverse=True, return_counts=True)
        is_judged = (repeats[which] == 1) & (seeds > 0) & (library.room(seeds.shape[1]) >= least_room)
        is_used = np.array([library.first_read_strands, library.first_read_strands[::-1]])[mates, :, None] > 0
        # A seed that repeats within the transcript shares its reads among its places.
        seen, due = observed[:, seeds] * is_used / repeats[which], expected[:, seeds] * is_used * is_judged
        starts = [
            Starts(seen[:count].sum(0), _scaled_to_observed(due[:count].sum(0), seen[:count].sum(0)))
            for count in (1, 2)
        ]
        coverages.append(
            TargetCoverage(
                target, counts, weighted[kmer_ids] / of_gene, _scaled_to_observed(even[kmer_ids], counts), *starts
            )
        )
    return coverages
