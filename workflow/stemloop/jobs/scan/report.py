"""The report of `scan`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from heapq import nsmallest
from itertools import accumulate
from pathlib import Path
from typing import Any

from stemloop.formats.tables import read_result_rows
from stemloop.report.packing import as_numbers, packed_layout
from stemloop.report.page import write_page
from stemloop.runtime.provenance import read_run_record

# What a browser opens promptly. The page says so when there is more, and the tables always hold everything.
MAX_ROWS, MAX_BASES = 10_000, 2_000_000  # of hits, and again of stretches
MAX_EMPTY_SEQUENCES = 1000
_MOST_POINTS = 150_000  # of z-scores on one strand, over all sequences
_FAMILIES_NAMED = 5
_NUMBERS = ("start", "end", "evalue", "score", "coverage", "z", "p", "q", "windows")

Row = dict[str, Any]


def _best_rows(table: Path, by: str) -> list[Row]:
    """Those with the lowest values of a column, with their drawings."""
    rows = nsmallest(MAX_ROWS, read_result_rows(table), key=lambda row: (float(row[by]), -float(row.get("score", 0))))
    bases = accumulate(len(row["sequence"]) for row in rows)
    return [
        as_numbers(row, _NUMBERS) | {"layout": packed_layout(row["structure"])}
        for row, so_far in zip(rows, bases, strict=True)
        if so_far <= MAX_BASES
    ]


def _tracks(windows: Iterable[Row], shown: Mapping[str, Row]) -> dict[str, dict[str, list[tuple[int, float]]]]:
    """By sequence and strand, the middle and the z-score of the lowest window in each bin."""
    width = sum(sequence["length"] for sequence in shown.values()) // _MOST_POINTS + 1
    lowest: dict[tuple[str, str, int], tuple[float, int]] = {}
    for row in windows:
        if row["id"] in shown:
            middle = (int(row["start"]) + int(row["end"])) // 2
            place, point = (row["id"], row["strand"], middle // width), (float(row["z"]), middle)
            lowest[place] = min(lowest.get(place, point), point)
    tracks: dict[str, dict[str, list[tuple[int, float]]]] = defaultdict(lambda: defaultdict(list))
    for (name, strand, _), (z, middle) in lowest.items():
        tracks[name][strand].append((middle, z))
    return tracks


def write_report(
    report: Path, record: Path, sequences: Path, hits: Path, windows: Path | None, stretches: Path | None
) -> None:
    best_hits, best_stretches = _best_rows(hits, "evalue"), _best_rows(stretches, "z") if stretches else []
    families = Counter((row["accession"], row["name"]) for row in read_result_rows(hits))
    hit_counts = Counter(row["id"] for row in read_result_rows(hits))
    stretch_counts = Counter(row["id"] for row in read_result_rows(stretches)) if stretches else Counter[str]()

    needed = {row["id"] for row in best_hits + best_stretches}
    shown: dict[str, Row] = {}
    count = bases = others = 0
    for row in read_result_rows(sequences):
        name, length = row["id"], int(row["length"])
        count, bases, others = count + 1, bases + length, others + (name not in needed)
        if name in needed or others <= MAX_EMPTY_SEQUENCES:
            shown[name] = row | {"length": length, "hits": hit_counts[name], "stretches": stretch_counts[name]}

    threshold = None
    if windows:
        fdr = read_run_record(record)["config"]["scan"]["fdr"]
        threshold = max((float(row["z"]) for row in read_result_rows(windows) if float(row["q"]) <= fdr), default=None)
        for name, track in _tracks(read_result_rows(windows), shown).items():
            shown[name]["track"] = track
    data = {"sequences": [*shown.values()], "hits": best_hits, "stretches": best_stretches, "threshold": threshold}
    write_page(
        report,
        Path(__file__).parent,
        record,
        data | {"isStructured": windows is not None},
        [hits, sequences, stretches, windows],
        totals={"sequences": count, "hits": hit_counts.total(), "stretches": stretch_counts.total()},
        bases=bases,
        families=len(families),
        commonest=[(name or accession, n) for (accession, name), n in families.most_common(_FAMILIES_NAMED)],
    )
