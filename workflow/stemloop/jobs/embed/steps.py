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
from stemloop.language.zero_shot import family_pairs, overlap_ratio, similarity_densities
from stemloop.models.encoding import matrix_feature
from stemloop.runtime.provenance import write_run_record

_MOST_MAPPED = 2000


def _map(features: NDArray, seed: int) -> NDArray[np.float64]:
    """[RNA, 2]: a t-SNE of the RNAs or of a sample of them, with NaN for the others."""
    places = np.full((len(features), 2), np.nan)
    shown = np.sort(np.random.default_rng(seed).permutation(len(features))[:_MOST_MAPPED])
    if len(np.unique(features[shown], axis=0)) > 3:
        from sklearn.manifold import TSNE

        method = TSNE(perplexity=min(30, (len(shown) - 1) / 3), max_iter=500, angle=0.7, random_state=seed)
        places[shown] = method.fit_transform(features[shown])
    return places


def _homology(records: Sequence[Record], by_rna: dict[str, NDArray], seed: int) -> pd.DataFrame:
    rows = []
    if pairs := family_pairs([record.family for record in records], seed):
        for name, features in by_rna.items():
            grid, densities = similarity_densities(features, pairs)
            rows += [(name, overlap_ratio(densities), *point) for point in zip(grid, *densities, strict=True)]
    return pd.DataFrame(rows, columns=["feature", "overlap_ratio", "similarity", "same_family", "other_family"])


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
    encoder = ready_encoder(options.encoder, options.device, threads)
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
        for row, rna in enumerate(embed_records(encoder, records, options.long_rnas, choose_maps)):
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
    x, y = (_map(by_rna["mean"], options.seed) if options.map else np.full((len(records), 2), np.nan)).T
    rnas = rnas.assign(length=lengths, start=np.cumsum(covered) - covered, stop=np.cumsum(covered), x=x, y=y)
    write_frame(rnas, files.rnas)
    files.neighbours.touch()
    write_frame(_homology(records, by_rna, options.seed), files.homology)
    facts = {"width": encoder.width, "long": int((lengths > encoder.max_length).sum()), "rnas": len(records)}
    write_run_record(record, "embed", options, ("numpy", "torch", "scikit-learn"), None, **facts)
