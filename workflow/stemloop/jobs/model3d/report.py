"""The report of `model3d`."""

from pathlib import Path

import gemmi

from stemloop.formats.frames import read_frame, records
from stemloop.report.page import write_page

_RESIDUES_DRAWN = 60_000
_DRAWN_ATOMS = ("C4'", "C1'", "C2")


def write_report(report: Path, record: Path, table: Path, models: Path) -> None:
    frame = read_frame(table)
    rnas = records(frame[frame["length"].cumsum() <= _RESIDUES_DRAWN])
    for rna in rnas:
        chain = gemmi.read_pdb_string((models / rna["file"]).read_text(encoding="utf-8"))[0][0]
        rna["atoms"] = [[[round(x, 1) for x in own[name][0].pos.tolist()] for name in _DRAWN_ATOMS] for own in chain]
        rna["by_residue"] = [round(own[0].b_iso) for own in chain]
    write_page(
        report,
        Path(__file__).parent,
        record,
        rnas,
        count=len(frame),
        mean_tm=frame["tm_score"].mean() if "tm_score" in frame else None,
    )
