"""The names of results that both a rule and a job's code must know. Planning imports nothing heavy for them."""

from collections.abc import Collection

FOLD_EXPORTS = {"dbn": "structures.dbn", "ct": "structures.ct", "bpseq": "bpseq"}
EVALUATE_TABLES = ("per_rna", "references", "summary", "comparisons", "groups", "densities")
ZERO_SHOT_TABLES = {"heads": "heads.tsv", "structures": "structures.tsv"}
TASK_TABLES = ("metrics", "confusion", "curves")
STACKED_RESULTS = (
    "tests",
    "verdicts",
    "regions",
    "classes",
    "gaussian_fits",
    "cluster_fits",
    "priming",
    "fragment_lengths",
)
BIAS_RESULTS = (*STACKED_RESULTS, "libraries", "correlations", "targets", "explained")


def embed_files(features: Collection[str]) -> list[str]:
    by_rna = [f"{name}.{suffix}" for name in ("classification", "mean") for suffix in ("npy", "tsv")]
    optional = {"bases": "bases.npy", "matrix": "matrix.npz"}
    return ["rnas.tsv", "homology.tsv", *by_rna, *(file for name, file in optional.items() if name in features)]
