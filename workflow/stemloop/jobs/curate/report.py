"""The report of `curate`."""

import gzip
from io import StringIO
from itertools import islice
from pathlib import Path

from stemloop.formats.frames import read_frame, records
from stemloop.jobs.curate.files import CurateTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name
from stemloop.runtime.provenance import read_run_record

_MOST_DROPPED = 100_000  # that the page lists


def write_report(report: Path, record: Path, tables: CurateTables, dropped: Path) -> None:
    files = tables.named().values()
    with gzip.open(dropped, "rt", encoding="utf-8", newline="") as lines:
        listed = records(read_frame(StringIO("".join(islice(lines, _MOST_DROPPED + 1)))))
    data = rows_by_name(*files) | {"dropped": listed, "limit": read_run_record(record)["config"]["curate"]["identity"]}
    write_page(report, Path(__file__).parent, record, data, [dropped, *files])
