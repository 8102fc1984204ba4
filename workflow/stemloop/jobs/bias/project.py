"""`bias`, from each sample's abundances to the matrices and to what is said of the samples together."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.bias.gene_coverage import PERCENTILES
from stemloop.bias.project import CONFOUNDING_COLUMNS, confounding, log_corrections, most_moved, outliers
from stemloop.bias.reference import load_models
from stemloop.bias.sample_verdicts import FEWEST_GENES, judge_genes, shared_genes
from stemloop.formats.frames import read_frames, write_frame
from stemloop.formats.tables import guarded
from stemloop.jobs.bias.files import Matrices, ProjectTables
from stemloop.jobs.bias.records import SampleAbundance
from stemloop.runtime.stored import restore

_VERDICT_COLUMNS = ["sample", "factor", "genes", "fold", "low", "high", "bend", "p", "q", "verdict"]
Samples = Mapping[str, SampleAbundance]


def _restored(abundances: Sequence[Path], names: Sequence[str]) -> Samples:
    return {name: restore(path, SampleAbundance) for name, path in zip(names, abundances, strict=True)}


def _transcripts(reference: Path) -> pd.DataFrame:
    rows = [(model.id, model.gene, model.gene_name) for model in load_models(reference)]
    return pd.DataFrame(rows, columns=["transcript", "gene", "gene_name"])


def _matrix(samples: Samples, field: str) -> pd.DataFrame:
    return pd.DataFrame({name: getattr(sample, field) for name, sample in samples.items()})


def _by_gene(matrix: pd.DataFrame, transcripts: pd.DataFrame) -> pd.DataFrame:
    return matrix.groupby(transcripts["gene"], sort=False).sum()


def write_matrices(reference: Path, abundances: Sequence[Path], files: Matrices, design: Mapping[str, list]) -> None:
    samples, transcripts = _restored(abundances, design["sample"]), _transcripts(reference)
    counts, tpm, lengths = (_matrix(samples, field) for field in ("reads", "tpm", "effective_lengths"))
    # A gene's length is its isoforms', by their abundance: in this sample or, without reads there, in the others.
    weights = tpm.add(1e-9 * (tpm.mean(axis=1) + 1e-9), axis=0)
    of_genes = _by_gene(lengths * weights, transcripts) / _by_gene(weights, transcripts)
    matrices = {"gene_lengths": of_genes}
    matrices |= {f"gene_{name}": _by_gene(own, transcripts) for name, own in (("counts", counts), ("tpm", tpm))}
    for name, own in (("counts", counts), ("tpm", tpm), ("lengths", lengths)):
        matrices[f"transcript_{name}"] = own.set_index(transcripts["transcript"])
    for name, matrix in matrices.items():
        labelled = matrix.rename(index=guarded, columns=guarded)
        labelled.to_csv(files.named()[name], sep="\t", float_format="%.8g", lineterminator="\n")
    write_frame(transcripts, files.tx2gene)


def _verdicts(samples: Samples, of_targets: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """A sample with too few genes to be its units is judged by its targets."""
    tables = dict(list(of_targets.groupby("sample", sort=False)))
    if modelled := [sample.effects.assign(sample=name) for name, sample in samples.items() if len(sample.effects)]:
        effects = pd.concat(modelled)
        for name, own in effects[effects["gene"].isin(shared_genes(effects))].groupby("sample"):
            if own["gene"].nunique() >= FEWEST_GENES:
                tables[name] = judge_genes(own, alpha).assign(sample=name)
    return pd.concat(tables.values()).reindex(columns=_VERDICT_COLUMNS)


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["sample"]).reset_index(level=0)


def compare_samples(
    sample_tables: Sequence[Path],
    files: ProjectTables,
    design: Mapping[str, list],
    fdr: float,
    abundances: Sequence[Path] = (),
    reference: Path | None = None,
) -> None:
    """`design` has the columns sample, condition, batch and quant. Spike-ins have no `reference` or `abundances`."""
    sheet, samples = (
        pd.DataFrame(design).drop(columns="quant"),
        _restored(abundances, design["sample"]) if reference else {},
    )
    tables = {name: pd.DataFrame(columns=["sample"]) for name in files.named()} | {"samples": sheet}
    tables["verdicts"] = _verdicts(samples, read_frames(folder / "pooled.tsv" for folder in sample_tables), fdr)
    tables["confounding"] = pd.DataFrame(confounding(tables["verdicts"], sheet, fdr), columns=CONFOUNDING_COLUMNS)
    if reference:
        transcripts = _transcripts(reference)
        reads, tpm, plain = (_by_gene(_matrix(samples, name), transcripts) for name in ("reads", "tpm", "salmon_tpm"))
        corrections = log_corrections(reads, tpm, plain)
        by_sample = outliers(corrections).assign(fragments=np.round(reads.sum()).astype(int))
        by_sample["quant"] = design["quant"]
        tables["samples"] = sheet.join(by_sample, on="sample")
        genes = transcripts.groupby("gene")[["gene_name"]].first().assign(reads=reads.mean(axis=1))
        moved = most_moved(corrections, sheet.set_index("sample")["condition"])
        tables["corrections"] = genes.loc[moved.index].join(moved).reset_index(names="gene")
        tables["curves"] = _stacked({name: sample.model.curve_table() for name, sample in samples.items()})
        tables["gene_body"] = _stacked(
            {
                name: pd.DataFrame({"percentile": PERCENTILES, "coverage": own.gene_body})
                for name, own in samples.items()
            }
        )
    for name, table in tables.items():
        write_frame(table, files.named()[name])
