"""Choosing among the families that match one place."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from stemloop.families.search import Hit

_SAME_PLACE = 0.7  # of both hits, if they share this much
_RELATED_OVERLAP = 0.5  # of the weaker hit, if the two are of one family or clan
_WHOLE = 0.9  # of a model
_UNCURATED_SHARE = 0.75
_SURE_BITS = 35  # below this, the better score always wins, lest a significant hit give way to a doubtful one
_BIN = 1000  # bases


def _rank(hit: Hit) -> float:
    """A model of a curated alignment knows a family's ends best, so it is preferred unless it scores clearly less."""
    return hit.score if hit.is_from_alignment else max(_UNCURATED_SHARE * hit.score, min(hit.score, _SURE_BITS))


def _displaces(better: Hit, other: Hit) -> bool:
    shared = min(better.stop, other.stop) - max(better.start, other.start)
    if shared >= _SAME_PLACE * max(len(better), len(other)):  # on either strand, since a hairpin matches both
        return True
    if shared < _RELATED_OVERLAP * min(len(better), len(other)):
        return False
    if better.family.key == other.family.key:
        return True
    if not better.family.clan or better.family.clan != other.family.clan:
        return False
    # A clan may also join a long RNA and the elements within it, such as a virus's UTR and its hairpins.
    is_element = other.coverage >= _WHOLE and 3 * len(other) <= len(better) and other.strand == better.strand
    return not is_element


def best_hits(hits: Iterable[Hit]) -> list[Hit]:
    """The hits on one sequence that no better one displaces, in order of place, each with those it displaced."""
    kept: list[Hit] = []
    by_bin: dict[int, list[int]] = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: (-_rank(hit), hit.start, hit.stop, hit.strand, hit.family.key)):
        bins = range(hit.start // _BIN, hit.stop // _BIN + 1)
        nearby = sorted({number for each in bins for number in by_bin[each]})
        if (number := next((k for k in nearby if _displaces(kept[k], hit)), None)) is None:
            for each in bins:
                by_bin[each].append(len(kept))
            kept.append(hit)
        elif hit.strand == kept[number].strand and hit.family not in (kept[number].family, *kept[number].also_matches):
            kept[number] = replace(kept[number], also_matches=(*kept[number].also_matches, hit.family))
    return sorted(kept, key=lambda hit: (hit.start, -hit.stop, hit.strand))
