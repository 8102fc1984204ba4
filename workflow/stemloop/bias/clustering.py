"""VAE-GMM and the paper's baselines: clusters of k-mers, and the regression of their totals."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier

from stemloop.bias.features import Floats
from stemloop.formats.alphabet import UNKNOWN, Bases, encode
from stemloop.models.kmer_vae import fit_vae

Labels = NDArray[np.int64]

_BIC_CHOICES = range(2, 31)
_LARGEST_SAMPLE = 5000  # for what is quadratic in the k-mers: silhouettes, UMAP, hierarchies
_LARGEST_FULL_COVARIANCE = 2e10  # k-mers x clusters x dimensions squared
_ROWS_PER_PREDICTION = 4096
_SHARED_CLUSTERS = 20


def one_hot(kmers: Bases) -> NDArray[np.float32]:
    """(k-mer, position) to (k-mer, base, position)."""
    return (kmers[:, None] == np.arange(4)[:, None]).astype(np.float32, order="C")


def _sample(count: int, seed: int, size: int = _LARGEST_SAMPLE) -> NDArray[np.int64]:
    return np.sort(np.random.default_rng(seed).permutation(count)[:size])


def _fit_mixture(points: Floats, clusters: int, seed: int) -> GaussianMixture:
    is_cheap = len(points) * clusters * points.shape[1] ** 2 <= _LARGEST_FULL_COVARIANCE
    return GaussianMixture(clusters, covariance_type="full" if is_cheap else "diag", random_state=seed).fit(points)


def mixture_labels(points: Floats, clusters: int | None, seed: int) -> Labels:
    """A Gaussian mixture with that many clusters, or with None the number of least BIC. It learns from a sample."""
    # One scale for all axes: the mixture's floor on variances must not swamp a small latent space.
    points = (points - points.mean(axis=0)) / (points.std(axis=0).max() or 1)
    if clusters is None:
        few = points[_sample(len(points), seed)]
        choices = [count for count in _BIC_CHOICES if count <= len(few)]
        clusters = min(choices, key=lambda count: _fit_mixture(few, count, seed).bic(few))
    mixture = _fit_mixture(points[_sample(len(points), seed, max(_LARGEST_SAMPLE, 20 * clusters))], clusters, seed)
    return np.concatenate(
        [mixture.predict(part) for part in np.array_split(points, len(points) // _ROWS_PER_PREDICTION + 1)]
    )


def _k_means_labels(points: Floats, clusters: int, seed: int) -> Labels:
    return KMeans(clusters, random_state=seed).fit_predict(points)


def _hierarchical_labels(points: Floats, clusters: int, seed: int) -> Labels:
    few = points[_sample(len(points), seed, max(_LARGEST_SAMPLE, clusters))]
    labels = AgglomerativeClustering(clusters).fit_predict(few)
    return labels if len(few) == len(points) else KNeighborsClassifier(1).fit(few, labels).predict(points)


def _silhouette(points: Floats, labels: Labels, seed: int) -> float:
    few = _sample(len(points), seed)
    return silhouette_score(points[few], labels[few]) if 1 < len(set(labels[few])) < len(few) else np.nan


def cluster_kmers(
    kmers: Sequence[str],
    *,
    clusters: int | None,
    latent_dimensions: int,
    vae_schedule: str,
    baselines: bool,
    umap: bool,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each k-mer, its latent means and its label by each method; and for each method, its silhouette."""
    encoded = one_hot(encode("".join(kmers)).reshape(len(kmers), -1))
    latent = fit_vae(encoded, latent_dimensions, vae_schedule, seed).model.latent_means(encoded)
    by_kmer = pd.DataFrame(latent, columns=[f"latent_{axis + 1}" for axis in range(latent_dimensions)])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # repeated k-mers can leave fewer clusters than asked for
        labels = mixture_labels(latent, clusters and min(clusters, len(kmers)), seed)
        results = {"vae_gmm": (latent, labels)}
        if baselines:
            flat = encoded.reshape(len(kmers), -1).astype(np.float64)
            count = len(set(labels))
            flat = flat[:, flat.std(axis=0) > 0] if flat.std(axis=0).any() else flat
            reduced = PCA(min(latent_dimensions, *flat.shape), random_state=seed).fit_transform(flat)
            methods: dict[str, tuple[Floats, Callable[[Floats, int, int], Labels]]] = {
                "gmm": (flat, mixture_labels),
                "pca_gmm": (reduced, mixture_labels),
                "pca_kmeans": (reduced, _k_means_labels),
                "pca_hierarchical": (reduced, _hierarchical_labels),
            }
            results |= {name: (points, method(points, count, seed)) for name, (points, method) in methods.items()}
        by_method = []
        for name, (points, labels) in results.items():
            by_kmer[name] = labels + 1
            by_method.append(
                {"method": name, "clusters": len(set(labels)), "silhouette": _silhouette(points, labels, seed)}
            )
        noise = np.random.default_rng(seed).normal(size=(min(len(kmers), _LARGEST_SAMPLE), latent_dimensions))
        of_noise = _silhouette(
            noise, mixture_labels(noise, min(len(set(results["vae_gmm"][1])), len(noise)), seed), seed
        )
    if umap:
        from umap import UMAP

        few = _sample(len(kmers), seed, 4000)  # below 4,096 points UMAP finds neighbours exactly, and compiles far less
        mapper = UMAP(
            n_neighbors=min(15, len(few) - 1),
            n_epochs=200,
            init="pca" if latent_dimensions > 1 else "random",
            random_state=seed,
            n_jobs=1,
        )
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            by_kmer.loc[few, ["umap_1", "umap_2"]] = mapper.fit_transform(latent[few])
    return by_kmer, pd.DataFrame(by_method).assign(noise_silhouette=of_noise)


def shared_clusters(sequences: Sequence[Bases], k: int, seed: int) -> list[Labels]:
    """For each base, the cluster of the k-mer around it. One VAE serves all the genes, so clusters carry over."""
    padded = (np.pad(bases, (k // 2, (k - 1) // 2), constant_values=UNKNOWN) for bases in sequences)
    kmers = [sliding_window_view(bases, k) for bases in padded]
    pooled = np.concatenate(kmers)
    model = fit_vae(one_hot(pooled[_sample(len(pooled), seed)]), 2, "fast", seed).model
    latent = np.concatenate([model.latent_means(one_hot(of_gene)) for of_gene in kmers])
    labels = mixture_labels(latent, min(_SHARED_CLUSTERS, len(latent)), seed)
    return np.split(labels, np.cumsum([len(of_gene) for of_gene in kmers])[:-1])
