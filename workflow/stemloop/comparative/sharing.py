"""What its relatives say of a member's pairs, and its fold in the light of that."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.comparative.members import Member
from stemloop.comparative.pairwise import LINKS, Correspondence, Links
from stemloop.predictors.loop.model import LoopModel
from stemloop.runtime.jit import kernel
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import PairProbabilities

Matrix = NDArray[np.float32]


class Pull(NamedTuple):
    """In a refold, a pair's weight is multiplied by ((its relatives' mean + floor) / neutral) ** strength.

    The values were chosen on Rfam's training families.
    """

    floor: float = 0.002
    neutral: float = 0.16
    strength: float = 0.85
    own_weight: float = 0.02  # in that mean, on the scale of the relatives' weights


PULL = Pull()
_LONGEST_WITH_FLOOR = 600  # bases; in a longer RNA, a pair that no member has is left out, which is far faster
_LEAST_PROJECTED = 2e-4


class Relative(NamedTuple):
    member: Member
    correspondence: Correspondence  # from the member that it informs
    weight: float

    @property
    def covered(self) -> NDArray[np.float32]:
        """[base of the informed member]: 0 beyond this one's ends, where it has nothing to say."""
        aligned = self.correspondence.forward.p.sum(axis=1)
        return np.minimum(np.minimum(aligned.cumsum(), aligned[::-1].cumsum()[::-1]), 1)


@kernel
def _add_projected(total: Matrix, i: NDArray, j: NDArray, p: NDArray, links: Links, weight: float) -> None:
    for pair in range(len(p)):
        for first in range(LINKS):
            share = p[pair] * links.p[i[pair], first]
            if share < _LEAST_PROJECTED:
                break
            row = total[links.places[i[pair], first]]
            for second in range(LINKS):
                row[links.places[j[pair], second]] += weight * share * links.p[j[pair], second]


@kernel
def _as_means(total: Matrix, covered: Matrix, weights: NDArray, own_weight: float) -> tuple[NDArray, NDArray, NDArray]:
    """Each sum over the weight of the relatives that cover both its bases. `covered` is [base, relative]."""
    found = [(0, 0, 0.0)][:0]
    for i in range(len(total)):
        for j in range(i + MIN_SPAN, len(total)):
            if total[i, j] > 0:
                weight = own_weight
                for relative in range(len(weights)):
                    weight += weights[relative] * covered[i, relative] * covered[j, relative]
                if total[i, j] > _LEAST_PROJECTED * weight:
                    found.append((i, j, min(total[i, j] / weight, 1.0)))
    rows, columns, means = np.empty(len(found), np.int32), np.empty(len(found), np.int32), np.empty(len(found))
    for k in range(len(found)):
        rows[k], columns[k], means[k] = found[k]
    return rows, columns, means


class Relatives:
    """Those that inform one member."""

    def __init__(self, length: int, relatives: Sequence[Relative]) -> None:
        self.length = length
        self.each = relatives
        self.weights = np.array([relative.weight for relative in relatives])
        self.covered = np.array([relative.covered for relative in relatives], np.float32).reshape(-1, length).T.copy()

    def mean_pairs(
        self, own: PairProbabilities | None, theirs: Sequence[PairProbabilities | None]
    ) -> PairProbabilities:
        """`theirs` is one for each relative; one that has None does not count."""
        total, own_weight = np.zeros((self.length, self.length), np.float32), PULL.own_weight if own else 1e-6
        if own:
            total[own.i, own.j] = own_weight * own.p
        for relative, pairs in zip(self.each, theirs, strict=True):
            if pairs:
                _add_projected(total, pairs.i, pairs.j, pairs.p, relative.correspondence.backward, relative.weight)
        weights = self.weights * [pairs is not None for pairs in theirs]
        return PairProbabilities(self.length, *_as_means(total, self.covered, weights, own_weight))

    def carried(self, values: Sequence[NDArray]) -> NDArray[np.float32]:
        """[relative, base, ...]: each relative's values for its own bases, as the informed member's bases see them."""
        links = (relative.correspondence.forward for relative in self.each)
        return np.array(
            [np.einsum("bl,bl...->b...", own.p, of[own.places]) for own, of in zip(links, values, strict=True)]
        )


def with_shared_probing(member: Member, relatives: Relatives, model: LoopModel) -> Member:
    """A member without probing data takes the mean of its relatives'."""
    is_probed = [relative.member.query.reactivity is not None for relative in relatives.each]
    if member.query.reactivity is not None or not any(is_probed):
        return member
    scores = relatives.carried([model.probing_scores(relative.member.query) for relative in relatives.each])
    factor, weights = np.exp(scores.sum(axis=0) / sum(is_probed)), member.weights
    return replace(member, weights=weights._replace(opening=weights.opening * factor, closing=weights.closing * factor))


def refolded(member: Member, relatives: Relatives, model: LoopModel) -> Member:
    mean = relatives.mean_pairs(member.pairs, [relative.member.pairs for relative in relatives.each])
    floor = (PULL.floor / PULL.neutral) ** PULL.strength if mean.length <= _LONGEST_WITH_FLOOR else 0
    of_pairs = np.full((mean.length, mean.length), floor, np.float32)
    of_pairs[mean.i, mean.j] = ((mean.p + PULL.floor) / PULL.neutral) ** PULL.strength
    return member.believing(model.fold(member.bases, member.weights._replace(of_pairs=of_pairs))[0].pairs)
