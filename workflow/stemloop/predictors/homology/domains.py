"""From a family's hit to a domain: the stretch of the RNA that folds as that family does.

A model finds a family, but its members differ in length, and their ends are often the least conserved part. So the
profiles of the closest members decide where the domain begins and ends.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.process import cdist

from stemloop.families.search import Hit
from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.predictors.homology.alignment import END_GAP, UNALIGNED, align
from stemloop.predictors.homology.library import LONGEST_SCREENED, ProfileLibrary

LONGEST_DOMAIN = 6000  # bases; the largest ribosomal RNAs have about 5,000
_PROFILES_OF_A_STYLE = 3
MOST_EVALUE = 0.01  # of a family in one RNA, for the RNA to be credited to it
MOST_WEAK_EVALUE = 3  # a hit up to this is not reported, but makes a domain if a profile of its family fits well
_CONVINCING_FIT = 35
_PROBE = 64  # bases; RapidFuzz is fastest up to this length
_PROBE_DISCOUNT = 0.85  # for the choice among many stretches
_SLACK = 15  # bases to each side of a hit that its domain may take
_SLACK_SHARE = 0.15  # and this share of its length
_MOST_MISSING = 600  # columns at one end of a model; a hit that lacks more is a fragment, and is not extended
_CHANCE_PER_BASE = 0.2  # what aligning unrelated sequence adds to a score, so that a longer profile is not favoured
_PROFILES_OF_WHOLE = 3
_WHOLE_MARGIN = 10  # by which another family's profile must fit better, for the RNA to be folded in one piece
_WHOLE_PROFILE = 0.75  # a profile of which less is aligned is cut to that part
_LEFT_OVER = 12  # bases; a domain that leaves fewer of the RNA takes them too
_LEFT_OVER_SHARE = 0.1
_LONG_TAIL = 20  # bases outside the outermost pairs of a consensus
_NESTED = 0.5  # of a domain; one that shares more with better ones is not folded apart


class Domain(NamedTuple):
    start: int
    stop: int
    families: frozenset[str]  # the keys of those that match it
    profiles: ProfileLibrary | None  # those that are too long for the usual search to reach, cut to fit


class _Fit(NamedTuple):
    score: float
    profile: int
    bases: tuple[int, int]
    columns: tuple[int, int]
    paired: tuple[int, int]  # the bases from the profile's first paired column to its last


def _closest_profiles(text: bytes, profiles: NDArray[np.int64], library: ProfileLibrary) -> Iterable[int]:
    is_complete = library.is_complete[profiles]
    for own in (profiles[is_complete], profiles[~is_complete]):
        if len(own) > _PROFILES_OF_A_STYLE:
            (likeness,) = cdist([text], library.consensus[own], scorer=fuzz.ratio)
            # Of a profile that is much longer, only the stretch that is most like the RNA's start counts.
            if (is_long := library.lengths[own] > 2 * len(text)).any():
                (best_stretch,) = cdist([text[:_PROBE]], library.consensus[own[is_long]], scorer=fuzz.partial_ratio)
                likeness[is_long] = _PROBE_DISCOUNT * best_stretch
            own = own[np.argsort(-likeness, kind="stable")]
        yield from own[:_PROFILES_OF_A_STYLE].tolist()


def _fit(bases: Bases, start: int, stop: int, profile: int, library: ProfileLibrary) -> _Fit | None:
    # The pairing of the bases is not known yet, so each gets the states of an average base.
    states = np.full((2, stop - start), 0.3)
    score, base_of = align(bases[start:stop], states, library.columns, *library.starts[profile : profile + 2])
    if not len(columns := np.flatnonzero(base_of != UNALIGNED)):
        return None
    first, last = columns[0], columns[-1]
    left_out = stop - start - (base_of[last] + 1 - base_of[first]) + len(base_of) - (last + 1 - first)
    span = start + int(base_of[first]), start + int(base_of[last]) + 1
    partner = library.partner[library.starts[profile] : library.starts[profile + 1]]
    paired = start + base_of[(base_of != UNALIGNED) & (partner != UNPAIRED)]
    paired_span = (int(paired[0]), int(paired[-1]) + 1) if len(paired) else span
    return _Fit(
        score + END_GAP / 10 * left_out - _CHANCE_PER_BASE * (span[1] - span[0]),
        profile,
        span,
        (int(first), int(last) + 1),
        paired_span,
    )


def _is_most_of(length: int, start: int, stop: int) -> bool:
    return length - (stop - start) <= max(_LEFT_OVER, _LEFT_OVER_SHARE * length)


def is_credited(hit: Hit, length: int) -> bool:
    """Within a longer RNA, a hit below its family's gathering threshold is mostly a repeat, as an Alu is of SRP RNA."""
    return hit.evalue <= MOST_EVALUE and (hit.reaches_gathering or 2 * len(hit) > length)


def _fits_better_whole(bases: Bases, score: float, library: ProfileLibrary) -> bool:
    """Whether some profile fits the RNA from end to end, as that of a variant with a long insertion may."""
    fits = (_fit(bases, 0, len(bases), profile, library) for profile in library.shortlist(bases, _PROFILES_OF_WHOLE))
    return any(fit and fit.score > score + _WHOLE_MARGIN and _is_most_of(len(bases), *fit.bases) for fit in fits)


def _domain(bases: Bases, hit: Hit, library: ProfileLibrary, frees_tails: bool, is_best: bool) -> Domain | None:
    own = library.of_family.get(hit.family.key)
    if own is None:
        return None
    families = frozenset(family.key for family in (hit.family, *hit.also_matches))
    is_trimmed_rna = (
        hit.evalue <= MOST_EVALUE and _is_most_of(len(bases), hit.start, hit.stop) and hit.coverage >= _WHOLE_PROFILE
    )
    if is_trimmed_rna and len(bases) <= LONGEST_SCREENED // 2 and (not frees_tails or library.is_complete[own].any()):
        return Domain(0, len(bases), families, None)  # the commonest case needs no alignment
    missing = [count * (count <= _MOST_MISSING) for count in (hit.columns[0], hit.model_length - hit.columns[1])]
    slack = _SLACK + int(_SLACK_SHARE * len(hit))
    start, stop = max(hit.start - missing[0], 0), min(hit.stop + missing[1], len(bases))
    profiles = _closest_profiles(bases[start:stop].tobytes(), own, library)
    start, stop = max(start - slack, 0), min(stop + slack, len(bases))
    if not (fits := [fit for profile in profiles if (fit := _fit(bases, start, stop, profile, library))]):
        return None
    best = max(fits)
    if hit.evalue > MOST_EVALUE and best.score < _CONVINCING_FIT:
        return None
    start, stop = min(best.bases[0], hit.start), max(best.bases[1], hit.stop)
    if _is_most_of(len(bases), start, stop) or (is_best and _fits_better_whole(bases, best.score, library)):
        start, stop = 0, len(bases)
    is_consensus = not any(library.is_complete[fit.profile] for fit in fits)
    if frees_tails and is_consensus and max(best.paired[0] - start, stop - best.paired[1]) >= _LONG_TAIL:
        start = best.paired[0] if best.paired[0] - start >= _LONG_TAIL else start
        stop = best.paired[1] if stop - best.paired[1] >= _LONG_TAIL else stop
        fits = [fit for other in fits if (fit := _fit(bases, start, stop, other.profile, library))]
    if stop - start > LONGEST_DOMAIN:
        return None
    unreached = [
        fit
        for fit in fits
        if (length := library.lengths[fit.profile]) > LONGEST_SCREENED
        or fit.columns[1] - fit.columns[0] < _WHOLE_PROFILE * length
    ]
    cut = library.take([fit.profile for fit in unreached], [fit.columns for fit in unreached])
    return Domain(start, stop, families, cut if unreached else None)


def find_domains(bases: Bases, hits: Sequence[Hit], library: ProfileLibrary, frees_tails: bool) -> list[Domain]:
    """The best first. A family without profiles, whose consensus has no pairs, makes none.

    With `frees_tails`, a long end that a consensus leaves unpaired is no part of the domain, and may pair elsewhere.
    """
    domains: list[Domain] = []
    is_taken = np.zeros(len(bases), np.bool_)
    for hit in sorted(hits, key=lambda hit: -hit.score):
        if is_taken[hit.start : hit.stop].mean() < _NESTED and (
            domain := _domain(bases, hit, library, frees_tails, not domains)
        ):
            domains.append(domain)
            is_taken[domain.start : domain.stop] = True
    return domains
