"""Training examples in which no RNA sees a profile that it, or a near copy of it, went into."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stemloop.datasets.knots import knot_domains
from stemloop.formats.alphabet import CAN_PAIR, encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Record
from stemloop.predictors.base import Query
from stemloop.predictors.homology.estimation import build_library
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.homology.relatives import Relatives
from stemloop.predictors.tvae.candidates import Candidates, Evidence, find_candidates, loop_evidence
from stemloop.runtime.parallel import ordered_map
from stemloop.structure.metrics import crossing_pairs

_FOLDS = 6  # each fold's RNAs are searched against profiles of the other folds
_NEAR_COPY = 0.82  # identity of sequence and structure from which RNAs share a fold
# Sparse labels would teach "no relative, so few pairs", so only well-paired RNAs stand for unseen families.
_LEAST_PAIRED_IF_UNSEEN = 0.35  # share of bases
_MOST_UNSEEN_PER_FAMILY = 20  # RNAs with consensus labels; ten times as many with complete ones
_UNSEEN_SHARE = 0.35  # of the draws of whole RNAs, those with the family hidden
_FAMILY_EXPONENT = 0.3  # a family's total weight grows as this power of its size
_KNOT_WEIGHT = 3.0  # how much more often an RNA with a pseudoknot is drawn with its family hidden
_DOMAIN_SHARE = 0.12  # the weight of cut-out pseudoknots, relative to that of all RNAs
_MOST_DOMAINS_PER_FAMILY = 300
_ALIAS_RELATIVES = 5  # the families of so many closest relatives are hidden along with an RNA's own


@dataclass(frozen=True)
class Example:
    candidates: Candidates
    structure: PairTable
    is_complete: bool
    weight: float = 1.0  # how often it is drawn

    def __len__(self) -> int:
        return len(self.structure)


def _folds(relatives: Sequence[Relatives], rng: np.random.Generator) -> np.ndarray:
    folds = np.full(len(relatives), -1)
    for leader in rng.permutation(len(relatives)):
        if folds[leader] < 0:
            copies = np.append(relatives[leader].others[relatives[leader].similarity >= _NEAR_COPY], leader)
            folds[copies[folds[copies] < 0]] = rng.integers(_FOLDS)
    return folds


def _unseen_weights(records: Sequence[Record], weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How often each RNA is drawn with its family hidden. Families count nearly alike, and pseudoknots more."""
    unseen = np.zeros(len(records))
    taken = Counter[tuple[str, str]]()
    for number in rng.permutation(len(records)):
        record = records[number]
        assert record.structure is not None
        limit = _MOST_UNSEEN_PER_FAMILY * (1 if record.style == "core" else 10)
        if (
            weights[number]
            and np.mean(record.structure >= 0) >= _LEAST_PAIRED_IF_UNSEEN
            and taken[record.family, record.style] < limit
        ):
            taken[record.family, record.style] += 1
            unseen[number] = weights[number] * (_KNOT_WEIGHT if (crossing_pairs(record.structure) >= 0).any() else 1)
    unseen *= [max(taken[record.family, record.style], 1) ** (_FAMILY_EXPONENT - 1) for record in records]
    return unseen * _UNSEEN_SHARE / (1 - _UNSEEN_SHARE) * weights.sum() / max(unseen.sum(), 1e-9)


def _weighted_domains(
    records: Sequence[Record], weights: np.ndarray, rng: np.random.Generator
) -> dict[int, list[tuple[Record, float]]]:
    """By RNA, the pseudoknots that stand for short ones of unseen families."""
    taken = Counter[str]()
    domains = []
    for number in rng.permutation(np.flatnonzero(weights)).tolist():
        for domain in knot_domains(records[number], rng):
            if taken[domain.family] < _MOST_DOMAINS_PER_FAMILY:
                taken[domain.family] += 1
                domains.append((number, domain))
    shares = np.array([taken[domain.family] ** (_FAMILY_EXPONENT - 1) for _, domain in domains])
    by_rna = defaultdict(list)
    for (number, domain), share in zip(domains, shares / max(shares.sum(), 1e-9), strict=True):
        by_rna[number].append((domain, share * _DOMAIN_SHARE * weights.sum()))
    return by_rna


def knowable_alone(record: Record) -> PairTable:
    """Its structure without the non-canonical pairs of a consensus label, which only relatives could reveal."""
    assert record.structure is not None
    bases = encode(record.sequence)
    return np.where(CAN_PAIR[bases, bases[record.structure]] | (record.style != "core"), record.structure, UNPAIRED)


def as_example(record: Record, evidence: Evidence, hidden: Collection[str] = ()) -> Example:
    assert record.structure is not None
    loops = loop_evidence(evidence.loop_model, Query(record.sequence))
    return Example(
        find_candidates(record.sequence, loops, evidence.library, evidence.take_all, hidden),
        record.structure,
        record.style != "core",
    )


def _examples_of_fold(
    records: Sequence[Record],
    relatives: Sequence[Relatives],
    folds: np.ndarray,
    weights: np.ndarray,
    domains: dict[int, list[tuple[Record, float]]],
    evidence: Evidence,
    homology: bool,
    fold: int,
) -> list[Example]:
    library = ProfileLibrary.join(
        [evidence.library, build_library(records, relatives, (folds != fold) & (weights[0] > 0) & homology)]
    )
    aliases: dict[str, set[str]] = defaultdict(set)  # one family can go by several names
    for record, kin in zip(records, relatives, strict=True):
        aliases[record.family].update([record.family], (records[k].family for k in kin.others[:_ALIAS_RELATIVES]))
    examples = []
    of_fold = replace(evidence, library=library)
    for number in np.flatnonzero((folds == fold) & (weights[0] > 0)).tolist():
        record = records[number]
        assert record.structure is not None
        loops = loop_evidence(evidence.loop_model, Query(record.sequence))
        for weight, hidden in zip(weights[:, number], ((), aliases[record.family]), strict=True):
            if weight:
                candidates = find_candidates(record.sequence, loops, library, evidence.take_all, hidden)
                structure = knowable_alone(record) if hidden else record.structure
                examples.append(Example(candidates, structure, record.style != "core", weight))
        for domain, weight in domains[number]:
            examples.append(replace(as_example(domain, of_fold, aliases[record.family]), weight=weight))
    return examples


def training_examples(
    records: Sequence[Record],
    relatives: Sequence[Relatives],
    weights: np.ndarray,
    evidence: Evidence,
    homology: bool,
    seed: int,
    threads: int,
) -> list[Example]:
    """Each RNA with the profiles of the other folds, and many a second time with those of its family hidden too."""
    rng = np.random.default_rng(seed)
    both = np.array([weights, _unseen_weights(records, weights, rng) * homology])
    folds = _folds(relatives, rng)
    domains = _weighted_domains(records, weights, rng)
    of_fold = partial(_examples_of_fold, records, relatives, folds, both, domains, evidence, homology)
    return [example for examples in ordered_map(of_fold, range(_FOLDS), threads) for example in examples]
