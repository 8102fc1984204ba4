"""The report of `model3d`."""

from pathlib import Path
from typing import Any

import gemmi
import numpy as np

from stemloop.formats.frames import read_frame, records
from stemloop.report.packing import packed
from stemloop.report.page import write_page

_RESIDUES_DRAWN = 60_000
_DRAWN_ATOMS = ("C4'", "C1'", "C2")
_STEPS_PER_ANGSTROM = 10


def _view(model: Path) -> dict[str, Any]:
    """The atoms, turned so that x is the model's long axis and z its short one, along which it is first seen."""
    chain = gemmi.read_pdb_string(model.read_text(encoding="utf-8"))[0][0]
    atoms = np.array([own[name][0].pos.tolist() for own in chain for name in _DRAWN_ATOMS])
    atoms -= atoms.mean(axis=0)
    axes = np.linalg.eigh(atoms.T @ atoms).eigenvectors[:, ::-1]
    axes[:, 2] *= np.linalg.det(axes)  # a mirror image would have left-handed helices
    return {
        "atoms": packed(atoms @ axes * _STEPS_PER_ANGSTROM, "<i2"),
        "byResidue": [round(own[0].b_iso) for own in chain],
    }


def write_report(report: Path, record: Path, table: Path, models: Path) -> None:
    frame = read_frame(table)
    shown = records(frame[frame["length"].cumsum() <= _RESIDUES_DRAWN])
    data = {
        "models": [row | _view(models / row["file"]) for row in shown],
        "folder": models.relative_to(report.parent).as_posix(),
        "stepsPerAngstrom": _STEPS_PER_ANGSTROM,
    }
    best = frame[frame["rank"] == 1]
    means = best.filter(["tm_score", "expected_tm"]).mean().dropna().to_dict()
    write_page(report, Path(__file__).parent, record, data, [table], best=records(best), means=means, count=len(frame))
