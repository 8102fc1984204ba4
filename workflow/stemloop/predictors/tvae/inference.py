"""Running a trained network on candidates, within an RNA's constraint."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, Constraint
from stemloop.models.devices import device_of
from stemloop.models.tvae import Batch, Encoding, Tvae
from stemloop.predictors.tvae.batches import as_batch
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.predictors.tvae.draws import latent_noise
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import PairProbabilities

_BASES_DECODED_AT_ONCE = 4000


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


def _draw(network: Tvae, batch: Batch, encoding: Encoding, count: int, seeds: Sequence[int]) -> torch.Tensor:
    """[draw, pair]"""
    architecture, places = network.architecture, batch.graph.owner.bincount().tolist()
    noises = [
        latent_noise(count, size, architecture.latent_width, architecture.conditional, seed)
        for size, seed in zip(places, seeds, strict=True)
    ]
    parts = torch.cat(noises, dim=1).to(batch.bases.device).split(max(_BASES_DECODED_AT_ONCE // sum(places), 1))
    return torch.cat([network.sample(batch, encoding, part) for part in parts])


@torch.inference_mode()
def network_probabilities(
    network: Tvae, rnas: Sequence[Candidates], is_complete: Sequence[bool], samples: int = 0, seeds: Sequence[int] = ()
) -> list[tuple[PairProbabilities, np.ndarray]]:
    """For each RNA, the prediction for its candidates, and [draw, pair]: the probabilities in each draw."""
    ends = np.cumsum([len(rna.i) for rna in rnas])
    rows, crossing = np.zeros((1 + samples, 0)), None
    if ends[-1]:
        batch = as_batch(rnas, is_complete, device_of(network))
        encoding = network.encode(batch)
        draws = [_draw(network, batch, encoding, samples, seeds)] if samples else []
        rows = torch.cat([network.predict(batch, encoding)[None], *draws]).double().cpu().numpy()
        if (chances := network.predict_crossing(encoding)) is not None:
            crossing = chances.double().cpu().numpy()
    results = []
    for rna, end in zip(rnas, ends, strict=True):
        own = slice(end - len(rna.i), end)
        own_crossing = None if crossing is None else crossing[own]
        results.append((PairProbabilities(len(rna.bases), rna.i, rna.j, rows[0, own], own_crossing), rows[1:, own]))
    return results
