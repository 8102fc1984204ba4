"""The report of `consensus`."""

from itertools import compress
from pathlib import Path

from stemloop.formats.tables import read_result_rows
from stemloop.report.packing import packed_layout
from stemloop.report.page import write_page
from stemloop.runtime.stored import restore_list

_COUNTS = ("members", "left_out", "pairs", "covarying")


def write_report(report: Path, record: Path, sets: Path, views: Path) -> None:
    rows = list(read_result_rows(sets))
    shown = []
    for row, view in zip(rows, restore_list(views, dict), strict=False):
        drawn = "".join(compress(view["structure"], (letter != "-" for letter in view["consensus"])))
        numbers = {key: float(row[key]) for key in (*_COUNTS, "identity")}
        shown.append({**row, **numbers, **view, "layout": packed_layout(drawn)})
    totals = {key: sum(int(row[key]) for row in rows) for key in _COUNTS}
    write_page(report, Path(__file__).parent, record, shown, [sets], sets=len(rows), totals=totals)
