"""The transcripts that reads are counted against: the targets' isoforms, and the others that share their k-mers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stemloop.bias.features import Floats
from stemloop.bias.kmers import NO_READS, Counts, KmerIndex, Reads, build_index, count_kmers, stranded_counts
from stemloop.bias.reference import find_targets
from stemloop.formats.annotation import Transcript
from stemloop.runtime.errors import InputError

MAX_RELATIVES = 2000  # bounds the index where a target holds a repeat; those that share most are kept
_SEED_LENGTH = 25  # bases, at most
_SEED_OFFSET = 6  # past the priming hexamer, where reads often differ from the transcript


@dataclass(frozen=True)
class Seeds:
    """A short k-mer near a read's start places it, on every isoform that it could come from."""

    index: KmerIndex
    offset: int

    @classmethod
    def of(cls, sequences: Sequence[str], k: int) -> "Seeds":
        """For reads of k bases or more."""
        return cls(build_index(sequences, min(k, _SEED_LENGTH)), _SEED_OFFSET * (k >= _SEED_LENGTH + _SEED_OFFSET))

    def start_ids(self, sequence: int) -> np.ndarray:
        """[strand, p]: the seed of a read that starts at p of the transcript (0) or its reverse complement (1)."""
        ids = np.array([self.index.ids_of(sequence), self.index.ids_of(sequence, reverse=True)])
        return np.pad(ids, ((0, 0), (0, self.offset)))[:, self.offset :]


@dataclass
class Panel:
    k: int
    models: list[Transcript]
    sequences: list[str]
    choices: list[list[int]]  # for each gene or named transcript, the members that may stand for it
    reported: int  # the first of the choices are the targets; the rest only teach the model
    modelling: dict[int, Counts]  # for each member of a choice, how often its k-mers occur in all transcripts

    @cached_property
    def index(self) -> KmerIndex:
        return build_index(self.sequences, self.k)

    @cached_property
    def seeds(self) -> Seeds:
        return Seeds.of(self.sequences, self.k)


def ranked_genes(models: Sequence[Transcript], reads: Floats, shortest: int) -> list[list[int]]:
    """The usable isoforms of each nuclear protein-coding gene, best covered first. Unlabelled genes count as coding."""
    isoforms, depth = defaultdict(list), defaultdict(float)  # type: ignore[var-annotated]
    for number, (model, count) in enumerate(zip(models, reads.tolist(), strict=True)):
        if (length := model.length) >= shortest and not model.in_organelle and model.biotype in ("protein_coding", ""):
            isoforms[model.gene].append(number)
            # A floor on length keeps a few reads on a fragment of a gene from outranking whole genes.
            depth[model.gene] += count / max(length, 500)
    return [isoforms[gene] for gene in sorted(isoforms, key=lambda gene: -depth[gene]) if depth[gene]]


def choose_panel(
    models: Sequence[Transcript],
    sequences: Sequence[str],
    reads: Floats,
    *,
    names: Sequence[str],
    target_count: int,
    model_genes: int,
    k: int,
) -> Panel:
    ranked = ranked_genes(models, reads, k)
    choices = [] if names else ranked[:target_count]
    for name, numbers in zip(names, find_targets(models, names), strict=True):
        usable = [number for number in numbers if models[number].length >= k]
        if not usable:
            raise InputError(f"bias.targets: {name!r} is shorter than k = {k}")
        choices.append([number for number in usable if models[number].biotype == "protein_coding"] or usable)
    if not choices:
        raise InputError(
            "no nuclear protein-coding gene has reads in the first sample; name the genes to study in bias.targets"
        )
    reported = len(choices)
    genes = {models[choice[0]].gene for choice in choices}
    choices += [choice for choice in ranked if models[choice[0]].gene not in genes][: max(model_genes - reported, 0)]

    candidates = list(dict.fromkeys(number for choice in choices for number in choice))
    index = build_index([sequences[number] for number in candidates], k)
    occurrences = np.zeros(len(index.text), np.int64)
    shared = count_kmers(index, Reads.of(sequences), NO_READS, False, occurrences)
    shared[candidates] = 0
    relatives = np.argsort(-shared, kind="stable")[: min(np.count_nonzero(shared), MAX_RELATIVES)]
    members = candidates + relatives.tolist()
    return Panel(
        k,
        [models[number] for number in members],
        [sequences[number] for number in members],
        [[candidates.index(number) for number in choice] for choice in choices],
        reported,
        {member: stranded_counts(index, occurrences, member, "forward") for member in range(len(candidates))},
    )
