"""Running a trained network on candidates, within an RNA's constraint."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, Constraint
from stemloop.models.scorer import Scorer
from stemloop.predictors.tvae.batches import batch_arrays
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.predictors.tvae.draws import latent_noise
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import PairProbabilities

_BASES_DECODED_AT_ONCE = 30_000


def obeying(i: NDArray[np.int32], j: NDArray[np.int32], constraint: Constraint | None) -> NDArray[np.bool_]:
    kept = j - i >= MIN_SPAN  # Rfam's projected labels have tighter hairpins, which no RNA can form
    if constraint is not None:
        is_free = (constraint.forced[i] == UNPAIRED) & (constraint.forced[j] == UNPAIRED)
        kept &= constraint.may_open[i] & constraint.may_close[j] & (is_free | (constraint.forced[i] == j))
    return kept


def allowed(candidates: Candidates, constraint: Constraint | None) -> Candidates:
    kept = obeying(candidates.i, candidates.j, constraint)
    return replace(candidates, i=candidates.i[kept], j=candidates.j[kept], of_pairs=candidates.of_pairs[kept])


def certainly_paired(pairs: PairProbabilities, required: np.ndarray) -> PairProbabilities:
    """Scale up the pairs of bases that must pair, at the cost of their rivals."""
    gain = np.where(required, 1 / np.maximum(pairs.sum_by_base(pairs.p), 1e-12), 1)
    return replace(pairs, p=pairs.p * np.maximum(gain[pairs.i], gain[pairs.j])).capped()


def network_probabilities(
    scorer: Scorer, rnas: Sequence[Candidates], is_complete: Sequence[bool], samples: int = 0, seeds: Sequence[int] = ()
) -> list[tuple[PairProbabilities, np.ndarray]]:
    """For each RNA, the prediction for its candidates, and [draw, pair]: the probabilities in each draw."""
    ends, architecture = np.cumsum([len(rna.i) for rna in rnas]), scorer.architecture
    rows, crossing = np.zeros((1 + samples, 0)), None
    if ends[-1]:
        arrays = batch_arrays(rnas, is_complete)
        noises: Sequence[NDArray | None] = [None]
        if samples:
            sizes = zip(np.bincount(arrays[0]).tolist(), seeds, strict=True)
            width, is_smooth = architecture.latent_width, architecture.conditional
            noise = np.hstack([latent_noise(samples, size, width, is_smooth, seed) for size, seed in sizes])
            noises = np.array_split(noise, min(-(-noise[..., 0].size // _BASES_DECODED_AT_ONCE), samples))
        outputs = [scorer(arrays, noise) for noise in noises]
        rows = np.vstack([outputs[0][0][:1], *(own[1:] for own, _ in outputs)], dtype=np.float64)
        crossing = outputs[0][1].astype(np.float64) if architecture.crossing else None
    results = []
    for rna, end in zip(rnas, ends, strict=True):
        own = slice(end - len(rna.i), end)
        own_crossing = None if crossing is None else crossing[own]
        results.append((PairProbabilities(len(rna.bases), rna.i, rna.j, rows[0, own], own_crossing), rows[1:, own]))
    return results
