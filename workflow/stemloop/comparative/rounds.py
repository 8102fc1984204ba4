"""The rounds in which the members of a set are aligned and refolded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from stemloop.comparative.candidates import describe, second_fold
from stemloop.comparative.members import Member
from stemloop.comparative.pairwise import Correspondence, as_given, correspondence
from stemloop.comparative.selection import identities, largest_family, novelty, relatedness
from stemloop.comparative.sharing import Relative, Relatives, refolded, with_shared_probing
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.structure.probabilities import PairProbabilities

Map = Callable[..., Iterable[Any]]  # `map`, or that of a pool of threads
AllLinks = dict[tuple[int, int], Correspondence]  # between every two members, the lower number first

_ROUNDS = 3
_GUIDES_OF_A_FOLLOWER = 12
_RELATED = 0.5


class Informed(NamedTuple):
    """A member after the last round."""

    candidates: Candidates
    relatives: Relatives
    guides: list[int]  # the place of each relative among the representatives


@dataclass(frozen=True)
class Rounds:
    model: LoopModel
    keeps_alignment: bool

    def _aligned(self, first: Member, second: Member, earlier: Correspondence | None = None) -> Correspondence:
        if self.keeps_alignment:
            return earlier or as_given(first, second)
        return correspondence(first, second, earlier)

    def _realigned(self, members: Sequence[Member], links: AllLinks, spread: Map) -> AllLinks:
        def realign(two: tuple[int, int]) -> Correspondence:
            return self._aligned(members[two[0]], members[two[1]], links[two])

        return dict(zip(links, spread(realign, links), strict=True))

    def among(self, members: Sequence[Member], spread: Map = map) -> "Representatives":
        """Each informs all the others. Those that are not related to the largest group are left out."""
        twos = list(combinations(range(len(members)), 2))
        links = dict(zip(twos, spread(lambda two: self._aligned(members[two[0]], members[two[1]]), twos), strict=True))
        related = np.zeros((len(members), len(members)))
        for (a, b), found in links.items():
            related[a, b] = related[b, a] = _relatedness(members[a], members[b], found)
        # Two RNAs of one known family belong together, however little they align.
        of_one_kind = np.array([[a is not b and bool(a.kinds & b.kinds) for a in members] for b in members])
        kept = np.flatnonzero(largest_family((related > _RELATED) | of_one_kind)).tolist()
        if len(kept) < 2:
            return Representatives(kept, [members[kept[0]]], [], [])
        links = {(a, b): links[kept[a], kept[b]] for a, b in combinations(range(len(kept)), 2)}
        members, numbers = [members[number] for number in kept], range(len(kept))
        identity = identities(*[[member.sequence for member in members]] * 2)
        weights = novelty(identity, identity) * _trust(related[np.ix_(kept, kept)])

        def relatives_of(a: int) -> Relatives:
            others = ((b, _between(links, a, b)) for b in numbers if b != a)
            return Relatives(len(members[a].bases), [Relative(members[b], link, weights[a, b]) for b, link in others])

        members = [with_shared_probing(members[a], relatives_of(a), self.model) for a in numbers]
        for _ in range(_ROUNDS):
            members = list(spread(lambda a: refolded(members[a], relatives_of(a), self.model), numbers))  # noqa: B023
            links = self._realigned(members, links, spread)
        seconds = list(spread(lambda member: second_fold(member, self.model), members))

        def informed(a: int) -> Informed:
            guides, relatives = [b for b in numbers if b != a], relatives_of(a)
            return Informed(
                describe(members[a], seconds[a], relatives, [seconds[b] for b in guides]), relatives, guides
            )

        return Representatives(kept, list(members), seconds, list(spread(informed, numbers)))

    def following(self, member: Member, leaders: "Representatives") -> Informed | None:
        """A member that is informed by the representatives, and informs none. None if it is related to none."""
        sequences = [leader.sequence for leader in leaders.members]
        (identity,) = identities([member.sequence], sequences)
        ranks = np.unique(np.linspace(0, len(sequences) - 1, _GUIDES_OF_A_FOLLOWER).astype(int))
        guides = np.argsort(-identity, kind="stable")[ranks].tolist()
        others = [leaders.members[guide] for guide in guides]
        links = [self._aligned(member, other) for other in others]
        related = np.array([_relatedness(member, other, link) for other, link in zip(others, links, strict=True)])
        if related.max() <= _RELATED and not any(member.kinds & other.kinds for other in others):
            return None
        weights = novelty(identity[guides], identities(*[[other.sequence for other in others]] * 2)) * _trust(related)

        def relatives() -> Relatives:
            return Relatives(
                len(member.bases), [Relative(*parts) for parts in zip(others, links, weights, strict=True)]
            )

        # The representatives have their last folds already, so one round is enough.
        member = refolded(with_shared_probing(member, relatives(), self.model), relatives(), self.model)
        links = [self._aligned(member, other, link) for other, link in zip(others, links, strict=True)]
        seconds = [leaders.seconds[guide] for guide in guides]
        return Informed(describe(member, second_fold(member, self.model), relatives(), seconds), relatives(), guides)


class Representatives(NamedTuple):
    kept: list[int]  # which of those that were offered
    members: list[Member]
    seconds: list[PairProbabilities]
    informed: list[Informed]  # empty if no two are related


def _between(links: AllLinks, a: int, b: int) -> Correspondence:
    return links[a, b] if a < b else links[b, a].turned()


def _relatedness(first: Member, second: Member, link: Correspondence) -> float:
    return relatedness(link.log_odds, min(len(first.bases), len(second.bases)))


def _trust(related: np.ndarray) -> np.ndarray:
    """Two members of one family still say something of each other where they cannot be told from unrelated RNAs."""
    return 0.4 + 0.6 * related
