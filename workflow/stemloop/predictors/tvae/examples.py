"""Training examples in which no RNA sees a profile that it, or a near copy of it, went into."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stemloop.datasets.knots import knot_domains
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Record
from stemloop.predictors.base import Query
from stemloop.predictors.homology.domains import Domain
from stemloop.predictors.homology.estimation import build_library
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.homology.relatives import Relatives
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.tvae.candidates import Candidates, find_candidates
from stemloop.predictors.tvae.evidence import Evidence, loop_evidence
from stemloop.predictors.tvae.labels import completed, knowable_alone, with_arms
from stemloop.predictors.tvae.simulation import decoy, simulated_probing, with_helix_opened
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
# Further examples of an RNA. Each has the chance that it is made, and its weight as a share of the RNA's.
_COMPLETED = (0.12, 1.2)  # a consensus in the complete style
_BY_CONSENSUS = (1.0, 0.35)  # a complete structure that sees only the profiles of consensus structures
_PROBED = {"core": (0.15, 1.2), "complete": (1.0, 0.4)}
_OPENED_SHARE = 0.2  # of probed RNAs, those whose data opens a helix
_PROBED_CORE_SHARE = 0.15  # of probed consensus labels, those that stay in the core style
_DECOYS_PER_RNA = 0.1
_DECOY_SHARE = 0.08  # their weight, relative to that of all RNAs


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


def as_example(record: Record, evidence: Evidence, hidden: Collection[str] = ()) -> Example:
    assert record.structure is not None
    loops = loop_evidence(evidence, Query(record.sequence))
    return Example(find_candidates(loops, evidence, hidden), record.structure, record.style != "core")


def _probed(record: Record, model: LoopModel, rng: np.random.Generator) -> tuple[Query, PairTable, bool]:
    """Simulated data for the RNA's complete structure, the label that goes with it, and whether that is complete."""
    assert record.structure is not None
    is_core = record.style == "core"
    whole = completed(record, model, int(rng.integers(2**31))) if is_core else record.structure
    query = simulated_probing(record.sequence, whole, rng)
    if rng.random() < _OPENED_SHARE:
        whole, high = with_helix_opened(whole, rng)
        assert query.reactivity is not None
        query = Query(
            record.sequence, np.fmax(high, query.reactivity) if rng.random() < 0.6 else high, probe=query.probe
        )
    if is_core and rng.random() < _PROBED_CORE_SHARE:
        return query, np.where(whole == record.structure, whole, UNPAIRED), False
    return query, whole, True


def _examples_of_rna(
    record: Record,
    weights: np.ndarray,
    aliases: Collection[str],
    evidence: Evidence,
    of_consensus: Evidence,
    rng: np.random.Generator,
) -> Iterator[Example]:
    """`weights` are those with its family known, and hidden."""
    model, is_core = evidence.blended, record.style == "core"
    if model and not is_core:
        record = replace(record, structure=with_arms(record, model))
    assert record.structure is not None
    loops = loop_evidence(evidence, Query(record.sequence))
    # As when the search has found its family.
    found = Domain(0, len(record.sequence), frozenset(aliases), None)
    for weight, (hidden, domain) in zip(weights, (((), found), (aliases, None)), strict=True):
        if not weight:
            continue
        candidates = find_candidates(loops, evidence, hidden, domain)
        yield Example(candidates, knowable_alone(record) if hidden else record.structure, not is_core, weight)
        if model is None:
            continue
        chance, share = _COMPLETED if is_core else _BY_CONSENSUS
        if is_core and rng.random() < chance:
            yield Example(candidates, completed(record, model, int(rng.integers(2**31))), True, share * weight)
        if not is_core and not hidden and rng.random() < chance and of_consensus.library.families:
            yield Example(find_candidates(loops, of_consensus, (), domain), record.structure, True, share * weight)
        chance, share = _PROBED["core" if is_core else "complete"]
        if rng.random() < chance:
            query, label, is_complete = _probed(record, model, rng)
            probed = find_candidates(loop_evidence(evidence, query), evidence, hidden, domain)
            yield Example(probed, label, is_complete, share * weight)


def _decoys(count: int, weight: float, evidence: Evidence, rng: np.random.Generator) -> Iterator[Example]:
    """Their labels are draws from a nested model, so helices that cross in them are rivals."""
    if model := evidence.blended:
        for _ in range(count):
            sequence = decoy(rng)
            drawn = model.predict(Query(sequence), 1, int(rng.integers(2**31))).samples[0]
            yield replace(as_example(Record("", sequence, drawn), evidence), weight=weight)


def _examples_of_fold(
    records: Sequence[Record],
    relatives: Sequence[Relatives],
    folds: np.ndarray,
    weights: np.ndarray,
    domains: dict[int, list[tuple[Record, float]]],
    evidence: Evidence,
    homology: bool,
    seed: int,
    fold: int,
) -> list[Example]:
    library = ProfileLibrary.join(
        [evidence.library, build_library(records, relatives, (folds != fold) & (weights[0] > 0) & homology)]
    )
    aliases: dict[str, set[str]] = defaultdict(set)  # one family can go by several names
    for record, kin in zip(records, relatives, strict=True):
        aliases[record.family].update([record.family], (records[k].family for k in kin.others[:_ALIAS_RELATIVES]))
    examples, rng = list[Example](), np.random.default_rng([seed, fold])
    of_fold = replace(evidence, library=library)
    of_consensus = replace(evidence, library=library.take(np.flatnonzero(~library.is_complete).tolist()))
    numbers = np.flatnonzero((folds == fold) & (weights[0] > 0))
    for number in numbers.tolist():
        record = records[number]
        examples += _examples_of_rna(record, weights[:, number], aliases[record.family], of_fold, of_consensus, rng)
        for domain, weight in domains[number]:
            examples.append(replace(as_example(domain, of_fold, aliases[record.family]), weight=weight))
    count = int(_DECOYS_PER_RNA * len(numbers))
    return [*examples, *_decoys(count, _DECOY_SHARE * weights[0, numbers].sum() / max(count, 1), of_fold, rng)]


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
    of_fold = partial(_examples_of_fold, records, relatives, folds, both, domains, evidence, homology, seed)
    return [example for examples in ordered_map(of_fold, range(_FOLDS), threads) for example in examples]
