"""`stemloop bias-model`: the model of read starts, on a table with one row a base."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.bias.clustering import shared_clusters
from stemloop.bias.features import mfe_by_base, window_mfe
from stemloop.bias.priming import both_strands
from stemloop.bias.start_model import NETWORK, cross_validate
from stemloop.bias.strands import Gene
from stemloop.formats.alphabet import LETTERS, Bases, encode
from stemloop.formats.frames import write_frame
from stemloop.formats.tables import Columns, find_header, guarded, table_rows
from stemloop.formats.text import read_lines
from stemloop.paths import RUN_RECORD
from stemloop.runtime.errors import InputError, located
from stemloop.runtime.parallel import ordered_map
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.staging import staged_results

_COLUMNS: Columns = {"index": ("index", "gene"), "tag": ("tag",), "seq": ("seq", "base"), "count": ("count", "counts")}
_K = 50


@dataclass(frozen=True)
class _Options:
    table: Path
    networks: int
    seed: int


def _read_table(path: Path) -> pd.DataFrame:
    lines = list(read_lines(path))
    header = find_header(lines, _COLUMNS, "seq")
    if header is None or len(header.places) < len(_COLUMNS):
        missing = [name for name in _COLUMNS if header is None or name not in header.places]
        raise InputError(f"the table needs the columns index, tag, seq and count; it lacks {', '.join(missing)}")
    text = pd.DataFrame(
        [(line, *row.values()) for line, row in table_rows(lines, header)], columns=["line", *header.places]
    )
    numbers = {name: pd.to_numeric(text[name].str.replace(",", "."), errors="coerce") for name in ("tag", "count")}
    table = text.assign(seq=text["seq"].str.upper(), **numbers)
    is_count = (table["count"] >= 0) & (table["count"] % 1 == 0) & ~text["count"].str.fullmatch(r"[1-9]\d{0,2},000")
    faults = {
        "index": (table["index"] == "", "a gene's name"),
        "tag": (table["tag"].isna(), "a number"),
        "seq": (~table["seq"].isin(list(LETTERS)), "one nucleotide"),
        "count": ((table["tag"] == 0) & ~is_count, "a whole number of reads"),
    }
    for column, (is_faulty, wanted) in faults.items():
        if is_faulty.any():
            row = text[is_faulty].iloc[0]
            raise InputError(f"line {row['line']}: {column} is {row[column]!r}, which is not {wanted}")
    return table.assign(count=table["count"].where(table["tag"] == 0, 0).astype(np.int64))


def _rna_of(bases: Bases) -> Bases:
    """The first half, if the second is its reverse complement."""
    half = bases[: len(bases) // 2]
    return half if np.array_equal(both_strands(half).ravel(), bases) else bases


def _mfe(rna: Bases) -> np.ndarray:
    return mfe_by_base(window_mfe(rna, _K), len(rna))


def model_table(path: Path, out: Path, networks: int, seed: int, threads: int) -> float:
    """Write the predictions, and return their deviance R²."""
    with located(path):
        table = _read_table(path)
    with staged_results("bias-model", out, {"predictions.tsv", "explained.tsv"}, [path]) as scratch:
        groups = [rows for _, rows in table.groupby("index", sort=False) if (rows["tag"] == 0).any()]
        strands = [encode("".join(rows["seq"])) for rows in groups]
        if sum(rows["count"].any() for rows in groups) < 2:
            raise InputError(f"{path}: predicting a gene from others needs reads at tag 0 in two genes or more")
        rnas = [_rna_of(bases) for bases in strands]
        parts = zip(groups, strands, ordered_map(_mfe, rnas, threads), shared_clusters(rnas, _K, seed), strict=True)
        genes = [
            Gene.of(bases, mfe, rows["count"].to_numpy(float), (rows["tag"] == 0).to_numpy(float), clusters)
            for rows, bases, mfe, clusters in parts
        ]
        fit = cross_validate(genes, networks, seed, threads)
        scored = table.loc[table["tag"] == 0, ["index", "seq", "count"]]
        scored.insert(1, "position", table.groupby("index").cumcount() + 1)
        scored["expected"] = pd.concat(
            pd.Series(gene.expected(bias), rows.index[gene.scored])
            for rows, gene, bias in zip(groups, genes, fit.biases[NETWORK], strict=True)
        )
        write_frame(scored.assign(index=scored["index"].map(guarded)), scratch / "predictions.tsv", digits=9)
        write_frame(fit.explained, scratch / "explained.tsv")
        settings = _Options(path, networks, seed)
        write_run_record(scratch / RUN_RECORD, "bias-model", settings, ("numpy", "torch", "ViennaRNA"))
    return float(fit.explained.set_index("model").loc[NETWORK, "r2"])
