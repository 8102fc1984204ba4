"""The tables that `fold` writes: their columns, and the lines that one RNA adds to each."""

import math
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.tables import text_cell
from stemloop.jobs.fold.files import FoldTables
from stemloop.predictors.folded import Folded
from stemloop.structure.helices import listed

if TYPE_CHECKING:
    from stemloop.predictors.changes import Change

COLUMNS = {
    "structures": "id sequence structure length confidence entropy psdi conformations supported_by pair_confidence "
    "probing_agreement energy",
    "samples": "id sample structure",
    "conformations": "id rank share structure",
    "bases": "id position base confidence entropy reactivity",
    "pairs": "id i j probability",
    "families": "id start end accession name description evalue score coverage",
    "states": "id state share samples energy helices structure",
    "binding": "id binding_energy pairs first_start first_end second_start second_end helices",
    "accessibility": "id start end probability opening_energy",
    "variants": "id variant change rank ranked energy energy_change helices_gained helices_lost start end sequence "
    "structure original_structure",
    "variant_bases": "id variant position paired_before paired_after change",
}

# Looking a number up is several times as fast as formatting it. No entropy reaches 16 bits.
_THOUSANDTHS = np.array([f"{k / 1000:.3f}" for k in range(16_000)], object)
_GAS_CONSTANT = 0.00198717  # kcal/mol/K
_ZERO_CELSIUS = 273.15
_LEAST_BASE_CHANGE = 0.01  # that variant_bases.tsv lists


def header(table: str) -> str:
    return COLUMNS[table].replace(" ", "\t") + "\n"


def _decimals(values: NDArray[np.float64]) -> list[str]:
    return _THOUSANDTHS[(values * 1000 + 0.5).astype(np.intp)].tolist()


def _cell(value: float | None, form: str) -> str:
    return "" if value is None or math.isnan(value) else format(value, form)


def _structure(rna: Folded) -> list[str]:
    diversity = f"{rna.psdi:.2f}" if len(rna.samples) > 1 else ""
    summary = f"{rna.confidence:.4f}\t{rna.entropy:.4f}\t{diversity}\t{len(set(rna.samples)) or ''}"
    trust = f"{_cell(rna.pair_confidence, '.4f')}\t{_cell(rna.probing_agreement, '.3f')}"
    own = f"{rna.sequence}\t{text_cell(rna.structure)}\t{len(rna.partners)}"
    return [f"{own}\t{summary}\t{text_cell(rna.supported_by)}\t{trust}\t{_cell(rna.energy, '.2f')}"]


def _bases(rna: Folded) -> list[str]:
    letters = rna.sequence.replace("&", "")
    probed = [""] * len(letters) if rna.reactivity is None else [_cell(own, ".6g") for own in rna.reactivity.tolist()]
    bases = zip(letters, _decimals(rna.base_confidence), _decimals(rna.base_entropy), probed, strict=True)
    return [f"{k}\t{base}\t{sure}\t{bits}\t{value}" for k, (base, sure, bits, value) in enumerate(bases, 1)]


def _pairs(rna: Folded, min_probability: float) -> list[str]:
    pairs = rna.pairs.select(rna.pairs.p >= min_probability)
    pairs = pairs.select(np.lexsort((pairs.j, pairs.i)))
    rows = zip((pairs.i + 1).tolist(), (pairs.j + 1).tolist(), _decimals(pairs.p), strict=True)
    return [f"{i}\t{j}\t{p}" for i, j, p in rows]


def _families(rna: Folded) -> list[str]:
    rows = []
    for hit in rna.families:
        texts = "\t".join(map(text_cell, (hit.family.accession, hit.family.name, hit.family.description)))
        rows.append(f"{hit.start + 1}\t{hit.stop}\t{texts}\t{hit.evalue:.2g}\t{hit.score:.1f}\t{hit.coverage:.2f}")
    return rows


def _states(rna: Folded) -> list[str]:
    rows = []
    for number, state in enumerate(rna.states, 1):
        energy = _cell(rna.energy if len(rna.states) == 1 else rna.energy_of(state.partners), ".2f")
        rows.append(
            f"{number}\t{state.share:.3f}\t{state.samples}\t{energy}\t{listed(state.helices)}\t{state.structure}"
        )
    return rows


def _binding(rna: Folded) -> list[str]:
    if (binding := rna.binding) is None:
        return []
    site: Sequence[object] = [""] * 4
    if helices := binding.helices:
        site = (
            helices[0].first,
            helices[-1].first + helices[-1].pairs - 1,
            helices[-1].last - helices[-1].pairs + 1,
            helices[0].last,
        )
    cells = (_cell(binding.energy, ".2f"), sum(helix.pairs for helix in helices), *site, listed(helices))
    return ["\t".join(map(str, cells))]


def _accessibility(rna: Folded) -> list[str]:
    if rna.accessibility is None:
        return []
    stretch = len(rna.partners) - len(rna.accessibility) + 1
    energies = _GAS_CONSTANT * (rna.conditions.temperature + _ZERO_CELSIUS) * np.log(1 / rna.accessibility.clip(1e-300))
    rows = enumerate(zip(rna.accessibility.tolist(), energies.tolist(), strict=True))
    return [f"{k + 1}\t{k + stretch}\t{chance:.4g}\t{energy:.2f}" for k, (chance, energy) in rows]


def variant_row(own: "Change") -> str:
    ranks = f"{own.change:.2f}\t{_cell(own.rank, 'd')}\t{_cell(own.ranked, 'd')}"
    energies = f"{_cell(own.energy, '.2f')}\t{_cell(own.energy_change, '.2f')}"
    helices = f"{listed(own.helices_gained)}\t{listed(own.helices_lost)}"
    folds = f"{own.start}\t{own.end}\t{own.sequence}\t{text_cell(own.structure)}\t{text_cell(own.original_structure)}"
    return f"{text_cell(own.variant)}\t{ranks}\t{energies}\t{helices}\t{folds}"


def variant_base_rows(own: "Change") -> list[str]:
    name, places = text_cell(own.variant), np.flatnonzero(~(own.base_change < _LEAST_BASE_CHANGE))
    values = np.column_stack([own.paired_before, own.paired_after, own.base_change])[places].tolist()
    rows = zip((places + own.start).tolist(), values, strict=True)
    return [
        f"{name}\t{k}\t{before:.3f}\t{_cell(after, '.3f')}\t{_cell(change, '.3f')}"
        for k, (before, after, change) in rows
    ]


_ROWS: dict[str, Callable[[Folded], list[str]]] = {
    "structures": _structure,
    "samples": lambda rna: [f"{k}\t{sample}" for k, sample in enumerate(rna.samples, 1)],
    "conformations": lambda rna: [f"{k}\t{share:.6g}\t{text}" for k, (text, share) in enumerate(rna.conformations, 1)],
    "bases": _bases,
    "families": _families,
    "states": _states,
    "binding": _binding,
    "accessibility": _accessibility,
    "variants": lambda rna: [*map(variant_row, rna.variants)],
    "variant_bases": lambda rna: [row for change in rna.variants for row in variant_base_rows(change)],
}


def with_id(name: str, rows: Sequence[str]) -> str:
    start = f"{text_cell(name)}\t"
    return start + f"\n{start}".join(rows) + "\n" if rows else ""


def lines_in(table: str, rna: Folded, min_probability: float = 0) -> str:
    return with_id(rna.id, _pairs(rna, min_probability) if table == "pairs" else _ROWS[table](rna))


def format_rows(rna: Folded, tables: Sequence[str], min_probability: float) -> list[str]:
    return [lines_in(table, rna, min_probability) for table in tables]


def write_tables(paths: Mapping[str, Path], parts: Iterable[Sequence[str]]) -> None:
    """Each part has some text for each table."""
    with ExitStack() as stack:
        handles = [stack.enter_context(path.open("w", encoding="utf-8", newline="")) for path in paths.values()]
        for handle, table in zip(handles, paths, strict=True):
            handle.write(header(table))
        for part in parts:
            for handle, text in zip(handles, part, strict=True):
                handle.write(text)


def gather_tables(parts: Sequence[Path], tables: FoldTables, accessibility: Path | None = None) -> None:
    """Join the tables in the shards' folders."""
    paths = tables.named() | ({"accessibility": accessibility} if accessibility else {})
    write_tables(paths, [])
    for path in paths.values():
        with path.open("ab") as whole:
            for folder in parts:
                with (folder / path.name).open("rb") as part:
                    part.readline()
                    shutil.copyfileobj(part, whole)
