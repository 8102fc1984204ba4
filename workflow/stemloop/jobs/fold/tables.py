"""The tables that `fold` writes, and the structure files made from them."""

import math
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.pairlists import format_bpseq, format_ct
from stemloop.formats.tables import read_result_rows, text_cell
from stemloop.jobs.fold.files import FoldTables
from stemloop.predictors.folding import Folded

if TYPE_CHECKING:
    from stemloop.families.search import Hit

COLUMNS = {
    "structures.tsv": (
        "id",
        "sequence",
        "structure",
        "length",
        "confidence",
        "entropy",
        "psdi",
        "conformations",
        "supported_by",
        "pair_confidence",
        "probing_agreement",
    ),
    "samples.tsv": ("id", "sample", "structure"),
    "conformations.tsv": ("id", "rank", "share", "structure"),
    "bases.tsv": ("id", "position", "base", "confidence", "entropy", "reactivity"),
    "pairs.tsv": ("id", "i", "j", "probability"),
    "families.tsv": ("id", "start", "end", "accession", "name", "description", "evalue", "score", "coverage"),
}

# Looking a number up is several times as fast as formatting it. No entropy reaches 16 bits.
_THOUSANDTHS = np.array([f"{k / 1000:.3f}" for k in range(16_000)], object)


def _decimals(values: NDArray[np.float64]) -> list[str]:
    return _THOUSANDTHS[(values * 1000 + 0.5).astype(np.intp)].tolist()


def _cell(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, form)


def _hit_cells(hit: "Hit") -> str:
    texts = "\t".join(map(text_cell, (hit.family.accession, hit.family.name, hit.family.description)))
    return f"{hit.start + 1}\t{hit.stop}\t{texts}\t{hit.evalue:.2g}\t{hit.score:.1f}\t{hit.coverage:.2f}"


def structure_row(folded: Folded) -> str:
    """Its line in structures.tsv, without the line's end."""
    diversity = f"{folded.psdi:.2f}" if len(folded.samples) > 1 else ""
    summary = f"{folded.confidence:.4f}\t{folded.entropy:.4f}\t{diversity}\t{len(set(folded.samples)) or ''}"
    trust = f"{_cell(folded.pair_confidence, '.4f')}\t{_cell(folded.probing_agreement, '.3f')}"
    rna = f"{text_cell(folded.id)}\t{folded.sequence}\t{folded.structure}\t{len(folded.sequence)}"
    return f"{rna}\t{summary}\t{text_cell(folded.supported_by)}\t{trust}"


def format_rows(folded: Folded, min_probability: float) -> tuple[str, ...]:
    """One RNA's lines in each table."""
    name, length, distinct = text_cell(folded.id), len(folded.sequence), folded.conformations
    probed = (
        [""] * length if folded.reactivity is None else [_cell(value, ".6g") for value in folded.reactivity.tolist()]
    )
    bases = zip(folded.sequence, _decimals(folded.base_confidence), _decimals(folded.base_entropy), probed, strict=True)
    pairs = folded.pairs.select(folded.pairs.p >= min_probability)
    pairs = pairs.select(np.lexsort((pairs.j, pairs.i)))
    pair_rows = zip((pairs.i + 1).tolist(), (pairs.j + 1).tolist(), _decimals(pairs.p), strict=True)
    return (
        structure_row(folded) + "\n",
        "".join([f"{name}\t{k}\t{sample}\n" for k, sample in enumerate(folded.samples, 1)]),
        "".join([f"{name}\t{k}\t{share:.6g}\t{structure}\n" for k, (structure, share) in enumerate(distinct, 1)]),
        "".join(
            [f"{name}\t{k}\t{base}\t{sure}\t{bits}\t{value}\n" for k, (base, sure, bits, value) in enumerate(bases, 1)]
        ),
        "".join([f"{name}\t{i}\t{j}\t{p}\n" for i, j, p in pair_rows]),
        "".join([f"{name}\t{_hit_cells(hit)}\n" for hit in folded.families]),
    )


def write_tables(tables: FoldTables, parts: Iterable[Sequence[str]]) -> None:
    """Each part has some text for each table."""
    with ExitStack() as stack:
        paths = tables.named().values()
        handles = [stack.enter_context(path.open("w", encoding="utf-8", newline="")) for path in paths]
        for handle, path in zip(handles, paths, strict=True):
            handle.write("\t".join(COLUMNS[path.name]) + "\n")
        for part in parts:
            for handle, text in zip(handles, part, strict=True):
                handle.write(text)


def gather_tables(parts: Sequence[Path], tables: FoldTables) -> None:
    """Join the tables in the shards' folders."""
    write_tables(tables, [])
    for path in tables.named().values():
        with path.open("ab") as whole:
            for folder in parts:
                with (folder / path.name).open("rb") as part:
                    part.readline()
                    shutil.copyfileobj(part, whole)


def export_structures(structures: Path, exported: Path, kind: str) -> None:
    rows = read_result_rows(structures)
    if kind == "bpseq":
        # The format holds one RNA a file. Files take the row's number, because an id must never become a path.
        exported.mkdir(exist_ok=True)
        for number, row in enumerate(rows, 1):
            text = format_bpseq(row["id"], row["sequence"], parse_structure(row["structure"]))
            (exported / f"{number:06d}.bpseq").write_text(text, encoding="utf-8")
        return
    with exported.open("w", encoding="utf-8") as handle:
        for row in rows:
            if kind == "ct":
                handle.write(format_ct(row["id"], row["sequence"], parse_structure(row["structure"])))
            else:
                handle.write(f">{row['id']}\n{row['sequence']}\n{row['structure']}\n")
