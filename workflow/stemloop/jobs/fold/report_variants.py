"""What `fold`'s report shows of variants, and of other reactivities."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stemloop.formats.records import Record
from stemloop.formats.tables import read_result_rows
from stemloop.formats.variants import parse_variant
from stemloop.report.packing import as_numbers, packed_layout

# The variants that change most are listed, and the first of those are drawn. The tables always hold everything.
_MOST_LISTED, _MOST_BASES_DRAWN = 30_000, 400_000
_NUMBERS = ("change", "rank", "ranked", "energy_change", "start", "end")
_LISTED = ("variant", "helices_gained", "helices_lost", *_NUMBERS)

Row = dict[str, Any]


def _sources(rna: Row, row: Row) -> list[int] | None:
    """For each base of a variant, its place in the stretch before the change, or -1. None if no base has moved."""
    if "del" not in (name := row["variant"].lower()) and len(row["structure"]) == len(row["original_structure"]):
        return None
    record = Record(name, rna["sequence"].replace("&", ""), cut=max(rna["sequence"].find("&"), 0))
    return parse_variant(row["variant"], record).applied(record, int(row["start"]) - 1, int(row["end"]))[1].tolist()


def _drawing(rna: Row, row: Row) -> Row:
    return {
        "sequence": row["sequence"],
        "structure": row["structure"],
        "layout": packed_layout(row["structure"]),
        "originalStructure": row["original_structure"],
        "originalLayout": packed_layout(row["original_structure"]),
        "sources": _sources(rna, row),
    }


def add_variants(rnas: Mapping[str, Row], variants: Path, variant_bases: Path) -> Row | None:
    """Give each RNA its variants, the largest change first. Returns their counts, and the largest."""
    rows = sorted(read_result_rows(variants), key=lambda row: -float(row["change"]))
    listed, bases = [row for row in rows if row["id"] in rnas][:_MOST_LISTED], 0
    drawn: dict[tuple[str, str], Row] = {}
    for row in listed:
        rna, variant = rnas[row["id"]], as_numbers({key: row[key] for key in _LISTED}, _NUMBERS)
        bases += len(row["sequence"])
        if bases <= _MOST_BASES_DRAWN or "variants" not in rna:
            variant["drawing"] = drawn[row["id"], row["variant"]] = _drawing(rna, row) | {"bases": defaultdict(list)}
        rna.setdefault("variants", []).append(variant)
    for row in read_result_rows(variant_bases):
        if drawing := drawn.get((row["id"], row["variant"])):
            for key in ("position", "paired_before", "paired_after"):
                drawing["bases"][key].append(float(row[key]) if row[key] else None)
    return {"count": len(rows), "listed": len(listed), "largest": rows[0]} if rows else None
