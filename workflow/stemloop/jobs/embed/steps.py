"""`embed`: an encoder's features of each RNA, their map, and how well they tell families apart."""

import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stemloop.formats.frames import write_frame
from stemloop.formats.reader import read_records
from stemloop.formats.records import Record
from stemloop.jobs.embed.files import FeatureFiles
from stemloop.jobs.embed.options import FeatureOptions
from stemloop.language.embedding import embed_records, ready_encoder
from stemloop.language.neighbours import directions, nearest_rnas, umap_places
from stemloop.language.zero_shot import family_pairs, overlap_ratio, similarity_densities
from stemloop.models.encoding import matrix_feature
from stemloop.runtime.provenance import write_run_record


def _neighbours(rnas: pd.DataFrame, unit: NDArray[np.float32], count: int) -> pd.DataFrame:
    numbers, similarities = nearest_rnas(unit, count)
    own, rank = np.indices(numbers.shape).reshape(2, -1)
    ids, families, others = rnas["id"].to_numpy(), rnas["family"].to_numpy(), numbers.ravel()
    columns = {"neighbour": ids[others], "similarity": similarities.ravel(), "family": families[others]}
    return pd.DataFrame({"id": ids[own], "rank": rank + 1, **columns})


def _nearest_same_family(rnas: pd.DataFrame, neighbours: pd.DataFrame) -> float | None:
    """Of the RNAs that have a relative among the inputs, the share whose nearest neighbour is one."""
    nearest, own = neighbours.loc[neighbours["rank"] == 1, "family"].to_numpy(), rnas["family"]
    has_relative = (own.duplicated(keep=False) & (own != "")).to_numpy()
    return float((nearest == own)[has_relative].mean()) if len(nearest) and has_relative.any() else None


def _homology(records: Sequence[Record], by_rna: dict[str, NDArray], seed: int) -> pd.DataFrame:
    rows = []
    if pairs := family_pairs([record.family for record in records], seed):
        for name, features in by_rna.items():
            grid, densities = similarity_densities(features, pairs)
            summary = name, overlap_ratio(densities), *(own.shape[1] for own in pairs)
            rows += [(*summary, *point) for point in zip(grid, *densities, strict=True)]
    return pd.DataFrame(
        rows,
        columns=["feature", "overlap_ratio", "same_pairs", "other_pairs", "similarity", "same_family", "other_family"],
    )


def write_features(
    files: FeatureFiles,
    record: Path,
    options: FeatureOptions,
    threads: int,
    bases: Path | None = None,
    matrix: Path | None = None,
) -> None:
    """Per-base and matrix features go straight to disk, so memory holds only those of whole RNAs."""
    records = read_records(map(Path, options.inputs))
    encoder = ready_encoder(options.encoder, options.device)
    lengths = np.array([len(rna.sequence) for rna in records])
    covered = lengths.clip(max=encoder.max_length) if options.long_rnas == "truncate" else lengths
    by_rna = {name: np.empty((len(records), encoder.width), np.float32) for name in ("classification", "mean")}
    choose_maps = matrix_feature(encoder) if matrix else None
    with ExitStack() as stack:
        by_base = stack.enter_context(bases.open("wb")) if bases else None
        matrices = stack.enter_context(zipfile.ZipFile(matrix, "w")) if matrix else None
        if by_base:
            shape = (int(covered.sum()), encoder.width)
            np.lib.format.write_array_header_1_0(by_base, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for row, rna in enumerate(embed_records(encoder, records, options.long_rnas, choose_maps, threads)):
            by_rna["classification"][row], by_rna["mean"][row] = rna.classification, rna.mean
            if by_base:
                by_base.write(rna.bases.tobytes())
            if matrices:  # named by row, because an id must never become a path
                with matrices.open(f"{row}.npy", "w", force_zip64=True) as entry:
                    np.lib.format.write_array(entry, np.asarray(rna.matrix))

    rnas = pd.DataFrame({"id": [rna.id for rna in records], "family": [rna.family for rna in records]})
    for features, array, table in (
        (by_rna["classification"], files.classification_array, files.classification_table),
        (by_rna["mean"], files.mean_array, files.mean_table),
    ):
        np.save(array, features)
        write_frame(rnas[["id"]].join(pd.DataFrame(features).add_prefix("f")), table)
    unit = directions(by_rna["mean"])
    write_frame(neighbours := _neighbours(rnas, unit, options.neighbours), files.neighbours)
    x, y = (umap_places(unit, options.seed) if options.map else np.full((len(records), 2), np.nan)).T
    rnas = rnas.assign(length=lengths, start=np.cumsum(covered) - covered, stop=np.cumsum(covered), x=x, y=y)
    write_frame(rnas, files.rnas)
    write_frame(_homology(records, by_rna, options.seed), files.homology)
    facts = {"width": encoder.width, "long": int((lengths > encoder.max_length).sum()), "rnas": len(records)}
    share = _nearest_same_family(rnas, neighbours)
    write_run_record(
        record, "embed", options, ("numpy", "torch", "umap-learn"), None, nearest_same_family=share, **facts
    )
