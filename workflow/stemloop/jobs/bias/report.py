"""The report of `bias`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from stemloop.formats.frames import columns, read_frame, records
from stemloop.jobs.bias.files import BiasTables, ProjectTables
from stemloop.report.page import write_page

# The plots along each target are drawn for this many points at most. The tables always hold everything.
_POINTS_PLOTTED = 600_000
_GENES_LISTED = 200
_CAUSES = {"hexamer": "hexamer priming", "gc": "GC content", "structure": "RNA structure", "position": "position"}
_FAVOURED = {"gc": ("GC-poor", "GC-rich"), "structure": ("loose", "stable"), "position": ("5\N{PRIME}", "3\N{PRIME}")}


def _size(fold: float) -> float:
    return max(fold, 1 / fold)


def _effect(row: dict[str, Any]) -> str:
    if (bend := row["bend"]) and _size(bend) > _size(row["fold"]):
        favoured = "the middle" if bend > 1 else "both extremes"
        return f"{_CAUSES[row['factor']]} ({_size(bend):.1f}-fold towards {favoured})"
    size = f"{_size(row['fold']):.1f}-fold"
    towards = f" towards {_FAVOURED[row['factor']][row['fold'] > 1]}" if row["factor"] in _FAVOURED else ""
    return f"{_CAUSES[row['factor']]} ({size}{towards})"


def _strongest(verdicts: list[dict[str, Any]]) -> str:
    """The largest effect of a named cause, with its interval unless it is a bend."""
    biased = [row for row in verdicts if row["verdict"] == "biased" and row["factor"] in _CAUSES]
    if not biased:
        return ""
    row = max(biased, key=lambda row: max(_size(row["fold"]), _size(row["bend"] or 1)))
    low, high = sorted(limit if row["fold"] > 1 else 1 / limit for limit in (row["low"], row["high"]))
    interval = f", with a 95% interval of {low:.1f} to {high:.1f}" * (_size(row["fold"]) >= _size(row["bend"] or 1))
    return f"{_effect(row)} in {row['sample']}{interval}"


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
        verdict, text = "no bias found", "No cause has an effect that matters, and two-fold ones are ruled out."
    if open_causes:
        text += f" A two-fold effect of {' or '.join(open_causes)} is neither shown nor ruled out."
    for row in (row for row in explained if row["used"] and row["r2"] >= 0.01):
        text += f" A model explains {row['r2']:.0%} of where reads start on unseen genes."
    disagrees = library.get("strandedness") and library["declared"] not in ("auto", library["strandedness"])
    warning = (
        f"Declared {library['declared']}, but the reads are {library['strandedness']}, which was used."
        if disagrees
        else ""
    )
    return {"sample": library["sample"], "verdict": verdict, "text": text, "warning": warning}


def _warnings(project: dict[str, list[dict[str, Any]]]) -> list[str]:
    warnings = [
        f"{row['sample']} is an outlier: its bias moves a typical gene {row['distance']:.2f}-fold from the others'."
        for row in project["samples"]
        if row.get("outlier")
    ]
    for design in ("condition", "batch"):
        if rows := [row for row in project["confounding"] if row["design"] == design and row["confounded"]]:
            causes = ", ".join(f"{_CAUSES[row['factor']]} ({row['fold']:.1f}-fold)" for row in rows)
            warnings.append(
                f"Bias is confounded with {design}: the groups differ in the effect of {causes}. "
                "Uncorrected counts would show that as differential expression."
            )
    return warnings


def _by_transcript(path: Path, names: Sequence[str], transcripts: pd.Series) -> list[dict[str, Any] | None]:
    """Some columns of a table, for each of the transcripts."""
    table = read_frame(path)
    groups = {name: rows.filter(names) for name, rows in table.groupby("transcript")}
    return [columns(groups[name]) if name in groups else None for name in transcripts]


def write_report(
    report: Path,
    record: Path,
    files: BiasTables,
    project: ProjectTables,
    sample_tables: Sequence[Path],
    clusters: Path | None = None,
    models: Sequence[Path] = (),
) -> None:
    results = {name: read_frame(path) for name, path in files.named().items()}
    together = {name: read_frame(path) for name, path in project.named().items()}
    together["corrections"] = together["corrections"].head(_GENES_LISTED)
    data: dict[str, Any] = {"project": {name: records(table.round(4)) for name, table in together.items()}}
    libraries, verdicts, explained = map(records, (results["libraries"], together["verdicts"], results["explained"]))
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
    data |= {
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
    drawn = ["vae_gmm", "latent_1", "latent_2", "umap_1", "umap_2"]
    data["clusters"] = _by_transcript(clusters / "labels.tsv", drawn, is_plotted) if clusters else []
    is_whole = len(plotted) == len(libraries) and len(targets) == len(results["targets"])
    write_page(
        report,
        Path(__file__).parent,
        record,
        data,
        [*project.named().values(), *files.named().values()],
        strongest=_strongest(verdicts),
        summaries=summaries,
        is_whole=is_whole,
        warnings=_warnings(data["project"]),
    )
