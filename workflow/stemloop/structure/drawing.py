"""Drawings of secondary structures: where each base lies, and the SVG that `--export svg` and notebooks show.

A report's `drawing.js` draws the same places, sizes and colours, which it is handed from here.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, parse_structure

LONGEST_DRAWN = 6000  # bases, which holds any ribosomal RNA; a longer RNA is drawn element by element
# In the layout's units, of which 25 lie between two bases of a helix.
STYLE: dict[str, Any] = {
    "radius": 9,
    "letter": 13,
    "number": 12,
    "digitWidth": 0.28,  # how much further out each digit puts a number, in its own size
    "numberEvery": 10,
    "margin": 50,
    "knotBend": 0.15,
    "backbone": "#9aa6b1",
    "ink": "#1c2733",
    "knot": "#b5498c",
}


class Level(NamedTuple):
    """The colours of the bases whose value is `least` or more."""

    least: float
    label: str
    fill: str
    ink: str = STYLE["ink"]


CONFIDENCE_LEVELS = [
    Level(0.9, "over 90%", "#2166ac", "#ffffff"),
    Level(0.7, "70\N{EN DASH}90%", "#92c5de"),
    Level(0.5, "50\N{EN DASH}70%", "#f5d36b"),
    Level(0.0, "under 50%", "#ec8a50"),
]
# Two bases closer than the first are moved to the second. Rounding cannot then make them overlap.
_TOO_CLOSE, _APART = 2 * STYLE["radius"] + 1.5, 2 * STYLE["radius"] + 3
_MOST_NUDGES = 500
_SLANT = np.exp(1j)  # helices often lie along an axis, and seldom along this
_TIGHT_HAIRPIN = re.compile(r"\(\.{0,2}(?=\))")
_NOT_NESTED = re.compile(r"[^()&]")
_LEGEND_ENTRY = 105  # units of width


def _crowded(places: NDArray[np.complex128]) -> tuple[NDArray, NDArray]:
    """The pairs of bases that are too close. Only those that are near along one direction are measured."""
    along = (places * _SLANT).real
    order = np.argsort(along)
    ranks = np.arange(len(order))
    counts = np.searchsorted(along[order], along[order] + _TOO_CLOSE) - ranks - 1
    first = np.repeat(ranks, counts)
    second = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts) + first + 1
    is_close = np.abs(places[order[first]] - places[order[second]]) < _TOO_CLOSE
    return order[first[is_close]], order[second[is_close]]


def _spread(places: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """RNApuzzler keeps helices and loops apart, but may squeeze the bases of a loop together. This parts them."""
    for _ in range(_MOST_NUDGES):
        one, other = _crowded(places)
        if not len(one):
            break
        gaps = places[other] - places[one]
        # The slight turn lets a straight run of bases buckle.
        pushes = np.exp(1j * (np.angle(gaps) + 0.1)) * (_APART - np.abs(gaps)) / 2
        np.add.at(places, other, pushes)
        np.subtract.at(places, one, pushes)
    return places


def layout(structure: str) -> NDArray[np.float64]:
    """[base, 2] in whole units, with y downward, by RNApuzzler. No bases overlap. Pseudoknots are drawn across it."""
    import RNA

    # A break between strands, and a hairpin too tight to draw, get unseen bases.
    nested = _NOT_NESTED.sub(".", structure).replace("&", "___")
    padded = _TIGHT_HAIRPIN.sub(lambda match: match[0].ljust(4, "_"), nested)
    if "(" not in padded:
        turns = 2 * np.pi * (np.arange(len(padded)) + 1.5) / (len(padded) + 2)
        places = 25 * (len(padded) + 2) / (2 * np.pi) * 1j * np.exp(1j * turns)
    else:
        RNA.cvar.rna_plot_type = RNA.PLOT_TYPE_PUZZLER
        points = RNA.get_xy_coordinates(padded.replace("_", "."))
        places = np.array([complex(point.X, -point.Y) for point in map(points.get, range(len(padded)))])
    places = _spread(places[np.frombuffer(padded.encode(), np.uint8) != ord("_")])
    return np.column_stack([places.real, places.imag]).round()


def elements(structure: str) -> list[tuple[int, int]]:
    """The stretches [start, stop) that fold on their own: no pair leads out of one."""
    partners = parse_structure(structure)
    places = np.arange(len(partners))
    reach = np.maximum.accumulate(np.maximum(partners, places))
    starts = np.flatnonzero((partners > places) & (np.append(-1, reach[:-1]) < places))
    stops = np.flatnonzero((partners != UNPAIRED) & (reach == places)) + 1
    return [
        (start, stop)
        for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
        if stop - start <= LONGEST_DRAWN
    ]


def _marks(structure: str, places: NDArray, cut: int, offset: int) -> Iterator[str]:
    """The backbone, the pairs and the numbers."""
    at, partners = [f"{x:.0f} {y:.0f}" for x, y in places], parse_structure(structure).tolist()
    backbone = "".join(("L" if k not in (0, cut) else "M") + place for k, place in enumerate(at))
    yield f'<path d="{backbone}" fill="none" stroke="{STYLE["backbone"]}" stroke-width="2"/>'
    rungs = "".join(f"M{at[i]}L{at[j]}" for i, j in enumerate(partners) if structure[i] == "(")
    yield f'<path d="{rungs}" stroke="{STYLE["ink"]}" stroke-width="3"/>'
    for i, j in enumerate(partners):
        if j > i and structure[i] != "(":
            x, y = (places[i] + places[j]) / 2 + (places[j] - places[i])[::-1] * (1, -1) * STYLE["knotBend"]
            yield f'<path d="M{at[i]}Q{x:.0f} {y:.0f} {at[j]}" fill="none" stroke="{STYLE["knot"]}" stroke-width="2"/>'
    for k in range(len(places)):
        if k == 0 or (k + offset + 1) % STYLE["numberEvery"] == 0:
            along = places[min(k + 1, len(places) - 1)] - places[max(k - 1, 0)]
            outward = along[::-1] * (1, -1) / np.hypot(*along) if along.any() else np.array([-1, 0])
            number, size = str(k + offset + 1), STYLE["number"]
            x, y = places[k] + outward * (STYLE["radius"] + size / 2)
            yield f'<path d="M{at[k]}L{x:.0f} {y:.0f}" stroke="{STYLE["ink"]}"/>'
            reach = STYLE["radius"] + size * (1.1 + STYLE["digitWidth"] * abs(outward[0]) * (len(number) - 1))
            x, y = places[k] + outward * reach
            yield f'<text x="{x:.0f}" y="{y:.0f}" dy="0.35em" font-size="{size}">{number}</text>'


def structure_svg(
    title: str,
    sequence: str,
    structure: str,
    levels: Sequence[Level],
    level_of: Sequence[int],
    legend: str,
    offset: int = 0,
) -> str:
    """Each base takes the colours of its level. `offset` is the number of bases before the first."""
    places, letters = layout(structure), sequence.replace("&", "")
    parts = [*_marks(structure.replace("&", ""), places, max(sequence.find("&"), 0), offset)]
    for letter, (x, y), level in zip(letters, places, level_of, strict=True):
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{STYLE["radius"]}" fill="{levels[level].fill}"/>')
        parts.append(f'<text x="{x:.0f}" y="{y:.0f}" dy="0.35em" fill="{levels[level].ink}">{letter}</text>')
    keyed = [*levels, *[Level(0, "knot lines", STYLE["knot"])] * ("[" in structure)]
    size = np.maximum(np.ptp(places, axis=0) + 2 * STYLE["margin"], (_LEGEND_ENTRY * (len(keyed) + 1) + 20, 0))
    left, top = (places.min(axis=0) + places.max(axis=0) - size) / 2
    # The title and the legend grow with the drawing, so they stay legible at the width of a page.
    scale = max(size[0] / 900, 1)
    keys = "".join(
        f'<circle cx="{_LEGEND_ENTRY * k}" cy="24" r="7" fill="{level.fill}"/>'
        f'<text x="{_LEGEND_ENTRY * k + 12}" y="28">{level.label}</text>'
        for k, level in enumerate(keyed, 1)
    )
    name = escape(re.sub(r"[\x00-\x1f]", " ", title))
    corner = f"{left + 10 * scale:.0f} {top + size[1] + 10 * scale:.0f}"
    parts.append(
        f'<g text-anchor="start" transform="translate({corner}) scale({scale:.3f})">'
        f'<text font-weight="bold">{name}</text><text y="28">{legend}</text>{keys}</g>'
    )
    width, height = size[0], size[1] + 50 * scale
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}" '
        f'width="{min(width, 900):.0f}" font-family="Helvetica, Arial, sans-serif" font-size="{STYLE["letter"]}" '
        f'text-anchor="middle" fill="{STYLE["ink"]}" style="background:#fff">\n' + "\n".join(parts) + "\n</svg>\n"
    )


def confidence_svg(title: str, sequence: str, structure: str, confidence: NDArray, offset: int = 0) -> str:
    level_of = (confidence.round(2)[:, None] < [level.least for level in CONFIDENCE_LEVELS]).sum(axis=1)
    return structure_svg(title, sequence, structure, CONFIDENCE_LEVELS, level_of.tolist(), "Confidence", offset)
