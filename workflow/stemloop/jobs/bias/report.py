"""The report of `bias`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from stemloop.formats.frames import columns, read_frame, records
from stemloop.jobs.bias.files import BiasTables
from stemloop.report.page import write_page

# The plots along each target are drawn for this many points at most. The tables always hold everything.
_POINTS_PLOTTED = 600_000
_CAUSES = {"hexamer": "hexamer priming", "gc": "GC content", "structure": "RNA structure", "position": "position"}
_FAVOURED = {"gc": ("GC-poor", "GC-rich"), "structure": ("loose", "stable"), "position": ("5\N{PRIME}", "3\N{PRIME}")}


def _effect(row: dict[str, Any]) -> str:
    size = f"{max(row['fold'], 1 / row['fold']):.1f}-fold"
    towards = f" towards {_FAVOURED[row['factor']][row['fold'] > 1]}" if row["factor"] in _FAVOURED else ""
    return f"{_CAUSES[row['factor']]} ({size}{towards})"


def _sentences(
    verdicts: list[dict[str, Any]], library: dict[str, Any], explained: list[dict[str, Any]]
) -> dict[str, Any]:
    by_factor = {row["factor"]: row for row in verdicts}
    overall = by_factor.pop("any")
    causes = [_effect(row) for row in by_factor.values() if row["verdict"] == "biased"]
    open_causes = [_CAUSES[factor] for factor, row in by_factor.items() if row["verdict"] == "inconclusive"]
    if overall["verdict"] == "too thin to test":
        verdict, text = overall["verdict"], "No target has enough fragments, so nothing can be said of bias."
    elif causes or overall["verdict"] == "biased":
        verdict, text = (
            "biased",
            f"Coverage depends on {', '.join(causes)}." if causes else "No cause tested here stands out.",
        )
        if overall["verdict"] == "biased":
            text += f" Beyond sampling noise, it varies {overall['fold']:.1f}-fold."
    elif open_causes or overall["verdict"] == "inconclusive":
        verdict, text = "inconclusive", "No bias was found, but the reads are too few to be sure."
    else:
        verdict, text = "no bias found", "Coverage is as even as sampling allows, and two-fold effects are ruled out."
    if open_causes:
        text += f" A two-fold effect of {' or '.join(open_causes)} is neither shown nor ruled out."
    for row in (row for row in explained if row["used"]):
        text += (
            f" A model explains {row['r2']:.0%} of where reads start on unseen genes, and gives the corrected coverage."
        )
    disagrees = library.get("strandedness") and library["declared"] not in ("auto", library["strandedness"])
    warning = (
        f"Declared {library['declared']}, but the reads are {library['strandedness']}, which was used."
        if disagrees
        else ""
    )
    return {"sample": library["sample"], "verdict": verdict, "text": text, "warning": warning}


def _by_transcript(path: Path, names: Sequence[str], transcripts: pd.Series) -> list[dict[str, Any] | None]:
    """Some columns of a table, for each of the transcripts."""
    table = read_frame(path)
    groups = {name: rows.filter(names) for name, rows in table.groupby("transcript")}
    return [columns(groups[name]) if name in groups else None for name in transcripts]


def write_report(
    report: Path,
    record: Path,
    files: BiasTables,
    sample_tables: Sequence[Path],
    clusters: Path,
    models: Sequence[Path] = (),
) -> None:
    results = {name: read_frame(path) for name, path in files.named().items()}
    libraries, verdicts, explained = (records(results[name]) for name in ("libraries", "verdicts", "explained"))
    summaries = [
        _sentences(
            [row for row in verdicts if row["sample"] == library["sample"]],
            library,
            [row for row in explained if row["sample"] == library["sample"]],
        )
        for library in libraries
    ]

    targets = results["targets"]
    targets = targets[(targets["kmers"].cumsum() <= _POINTS_PLOTTED / 4) | (targets.index == 0)]
    plotted = [row["sample"] for row in libraries][: max(_POINTS_PLOTTED // targets["kmers"].sum(), 1)]
    is_plotted = targets["transcript"]
    data: dict[str, Any] = {
        "samples": plotted,
        "targets": records(targets),
        "verdicts": verdicts,
        "libraries": libraries,
    }
    for name in (name for name in results if name not in data):
        table = results[name]
        for column, kept in (("sample", plotted), ("other_sample", plotted), ("transcript", is_plotted)):
            table = table[table[column].isin(kept)] if column in table else table
        data[name] = records(table)
    data["kmers"] = [
        _by_transcript(folder / "kmers.tsv", ["count", "expected"], is_plotted)
        for folder in sample_tables[: len(plotted)]
    ]
    data["features"] = _by_transcript(sample_tables[0] / "kmers.tsv", ["gc", "mfe", "modelling"], is_plotted)
    data["coverage"] = [
        _by_transcript(folder / "corrected.tsv", ["coverage", "corrected"], is_plotted)
        for folder in models[: len(plotted)]
    ]
    data["clusters"] = _by_transcript(
        clusters / "labels.tsv", ["vae_gmm", "latent_1", "latent_2", "umap_1", "umap_2"], is_plotted
    )
    is_whole = len(plotted) == len(libraries) and len(targets) == len(results["targets"])
    write_page(report, Path(__file__).parent, record, data, summaries=summaries, is_whole=is_whole)
