"""The report of `fold`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import encode
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.fold.files import FoldTables
from stemloop.jobs.fold.report_variants import add_variants
from stemloop.predictors.probing import normalised
from stemloop.report.packing import as_numbers, packed, packed_layout
from stemloop.report.page import write_page
from stemloop.runtime.provenance import read_run_record
from stemloop.structure.drawing import elements

# What a browser opens promptly. The page says so when there is more, and the tables always hold everything.
MAX_RNAS, MAX_BASES = 50_000, 3_000_000
_CONFORMATIONS_SHOWN = 3
_TEXTS = ("id", "sequence", "structure", "supported_by")
_NUMBERS = ("length", "pair_confidence", "probing_agreement", "entropy", "psdi", "conformations", "energy")
_ENTROPY_STEPS_PER_BIT = 40
_ACCESSIBILITY_STEPS = 50_000
_UNMEASURED = -32768  # among reactivities, which are packed in hundredths

Row = dict[str, Any]


def _by_rna(table: Path, shown: Collection[str]) -> Mapping[str, list[Row]]:
    """The rows of the RNAs that are shown, which come first in every table."""
    rows = defaultdict(list)
    for row in takewhile(lambda row: row["id"] in shown, read_result_rows(table)):
        rows[row.pop("id")].append(row)
    return rows


def _last_columns(table: Path, places: tuple[int, ...], count: int | None = None) -> NDArray[np.float64]:
    """[row, column]. Far faster than reading a table of millions of rows as text."""
    options: Row = {"delimiter": "\t", "comments": None, "skiprows": 1, "ndmin": 2, "encoding": "utf-8"}
    return np.loadtxt(table, usecols=places, max_rows=count, **options)


def _last_cells(table: Path) -> Iterator[str]:
    with table.open(encoding="utf-8") as lines:
        yield from (line[line.rindex("\t") + 1 : -1] for line in islice(lines, 1, None))


def _reactivity(cells: list[str], sequence: str, options: Row) -> str:
    """On the scale that the folding used, for which the usual colours are meant."""
    values = np.array([cell or "nan" for cell in cells], float)
    if options["rescale_reactivities"]:
        values = normalised(encode(sequence.replace("&", "")), values, options["probe"])[0]
    return packed(np.nan_to_num((100 * values).clip(-30_000, 30_000), nan=_UNMEASURED), "<i2")


def _add_bases(rnas: list[Row], bases: Path, options: Row) -> None:
    confidence, entropy = _last_columns(bases, (-3, -2), sum(rna["length"] for rna in rnas)).T
    reactivities, start = _last_cells(bases), 0
    for rna in rnas:
        own = slice(start, start := start + rna["length"])
        rna["baseConfidence"] = packed(100 * confidence[own], "u1")
        rna["baseEntropy"] = packed(np.minimum(entropy[own] * _ENTROPY_STEPS_PER_BIT, 255), "u1")
        if any(cells := [*islice(reactivities, rna["length"])]):
            rna["reactivity"] = _reactivity(cells, rna["sequence"], options)


def _add_accessibility(rnas: Mapping[str, Row], table: Path) -> None:
    chances = defaultdict(list)
    for row in takewhile(lambda row: row["id"] in rnas, read_result_rows(table)):
        chances[row["id"]].append(float(row["probability"]))
    for name, own in chances.items():
        rnas[name]["accessibility"] = packed(np.array(own) * _ACCESSIBILITY_STEPS, "<u2")


def _add_drawings(rna: Row) -> None:
    rna["layout"] = packed_layout(rna["structure"])
    if not rna["layout"]:
        structure = rna["structure"].replace("&", "")
        rna["elements"] = [(start, stop, packed_layout(structure[start:stop])) for start, stop in elements(structure)]


def _add_ensembles(rnas: Mapping[str, Row], tables: FoldTables, samples: int) -> None:
    for name, rows in _by_rna(tables.conformations, rnas).items():
        repeated = ((round(float(row["share"]) * samples), row["structure"]) for row in rows[:_CONFORMATIONS_SHOWN])
        rnas[name]["repeated"] = [(times, structure) for times, structure in repeated if times > 1]
    for name, rows in _by_rna(tables.states, rnas).items():
        if len(rows) > 1:
            rnas[name]["states"] = [
                as_numbers(row, ("share", "energy")) | {"layout": packed_layout(row["structure"])} for row in rows
            ]


def write_report(
    report: Path,
    record: Path,
    tables: FoldTables,
    accessibility: Path | None = None,
    variants: Path | None = None,
    variant_bases: Path | None = None,
) -> None:
    run = read_run_record(record)
    options = run["config"]["fold"]
    rnas: dict[str, Row] = {}
    totals = Counter[str]()
    for row in read_result_rows(tables.structures):
        rna = as_numbers({key: row[key] for key in (*_TEXTS, *_NUMBERS)}, _NUMBERS) | {"length": int(row["length"])}
        pairs = (rna["length"] - sum(map(row["structure"].count, ".+~"))) // 2 * (rna["pair_confidence"] is not None)
        is_known = row["supported_by"] not in ("", "none")
        right = pairs * (rna["pair_confidence"] or 0)
        totals.update({"rnas": 1, "bases": rna["length"], "known": is_known, "pairs": pairs, "right": right})
        if not rnas or (totals["rnas"] <= MAX_RNAS and totals["bases"] <= MAX_BASES):
            rnas[row["id"]] = rna

    _add_bases([*rnas.values()], tables.bases, options)
    _add_ensembles(rnas, tables, options["samples"])
    for rna in rnas.values():
        _add_drawings(rna)
    for name, rows in _by_rna(tables.families, rnas).items():
        rnas[name]["families"] = [as_numbers(row, ("start", "end", "coverage")) for row in rows]
    for name, (row,) in _by_rna(tables.binding, rnas).items():
        rnas[name]["binding"] = as_numbers(row, ("binding_energy", "pairs"))
    if accessibility:
        _add_accessibility(rnas, accessibility)
    changes = add_variants(rnas, variants, variant_bases) if variants and variant_bases else None

    data = {
        "rnas": [*rnas.values()],
        "entropyStepsPerBit": _ENTROPY_STEPS_PER_BIT,
        "accessibilitySteps": _ACCESSIBILITY_STEPS,
        # Only the network's probabilities were calibrated on known structures.
        "isCalibrated": run["method"] == "tvae",
        "unmeasured": _UNMEASURED,
        "samples": options["samples"],
        "accessibleStretch": options["accessibility"],
    }
    files = [*tables.named().values(), accessibility, variants, variant_bases]
    switches = sum(row["state"] == "2" for row in read_result_rows(tables.states))
    write_page(report, Path(__file__).parent, record, data, files, totals=totals, switches=switches, changes=changes)
