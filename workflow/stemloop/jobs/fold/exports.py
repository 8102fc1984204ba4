"""The structure files and drawings that are made from `fold`'s tables."""

from itertools import islice
from pathlib import Path

import numpy as np

from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.file_names import file_names
from stemloop.formats.pairlists import format_bpseq, format_ct
from stemloop.formats.tables import read_result_rows
from stemloop.runtime.errors import InputError
from stemloop.structure.drawing import LONGEST_DRAWN, confidence_svg, elements


def _write_drawings(structures: Path, bases: Path, folder: Path) -> None:
    """An RNA that is too long for one drawing gets one for each of its elements."""
    names, by_base = file_names(row["id"] for row in read_result_rows(structures)), read_result_rows(bases)
    for name, row in zip(names, read_result_rows(structures), strict=True):
        confidence = np.array([float(base["confidence"]) for base in islice(by_base, int(row["length"]))])
        if len(confidence) <= LONGEST_DRAWN:
            drawings = {name: confidence_svg(row["id"], row["sequence"], row["structure"], confidence)}
        else:
            sequence, structure = (row[key].replace("&", "") for key in ("sequence", "structure"))
            drawings = {
                f"{name}.{a + 1}-{b}": confidence_svg(row["id"], sequence[a:b], structure[a:b], confidence[a:b], a)
                for a, b in elements(structure)
            }
        for stem, text in drawings.items():
            (folder / f"{stem}.svg").write_text(text, encoding="utf-8")


def _pair_list(row: dict[str, str], kind: str) -> str:
    if "&" in row["sequence"]:
        raise InputError(f"record {row['id']!r} has two strands, which {kind} files do not hold; export dbn")
    return (format_ct if kind == "ct" else format_bpseq)(row["id"], row["sequence"], parse_structure(row["structure"]))


def export_structures(structures: Path, bases: Path, exported: Path, kind: str) -> None:
    rows = read_result_rows(structures)
    if kind == "svg":
        exported.mkdir(exist_ok=True)
        _write_drawings(structures, bases, exported)
    elif kind == "bpseq":
        # The format holds one RNA a file. Files take the row's number, because an id must never become a path.
        exported.mkdir(exist_ok=True)
        for number, row in enumerate(rows, 1):
            (exported / f"{number:06d}.bpseq").write_text(_pair_list(row, kind), encoding="utf-8")
    else:
        with exported.open("w", encoding="utf-8") as handle:
            for row in rows:
                handle.write(
                    _pair_list(row, kind) if kind == "ct" else f">{row['id']}\n{row['sequence']}\n{row['structure']}\n"
                )
