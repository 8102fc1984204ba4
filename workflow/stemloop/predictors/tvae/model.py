"""A trained TVAE with its profiles and its loop model: the predictor, and its file."""

import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from isal import isal_zlib

from stemloop.formats.dotbracket import UNPAIRED, Constraint
from stemloop.models.quantisation import dequantised, quantised
from stemloop.models.training import use_one_thread
from stemloop.models.tvae import Architecture, Batch, Encoding, Tvae
from stemloop.predictors.base import Ensemble, Query
from stemloop.predictors.homology.library import EMPTY, Library
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.model_file import TVAE_FORMAT, Tensors, write_model
from stemloop.predictors.tvae.batches import as_batch, new_network
from stemloop.predictors.tvae.calibration import Calibration
from stemloop.predictors.tvae.candidates import Candidates, Evidence, find_candidates, loop_evidence, supporting_family
from stemloop.predictors.tvae.draws import latent_noise, member_probabilities
from stemloop.structure.decoders import Decoder
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import SMALLEST_PROBABILITY, PairProbabilities

_BASES_DECODED_AT_ONCE = 4000
_SAMPLE_PHI = -1.0


def _allowed(candidates: Candidates, constraint: Constraint | None) -> Candidates:
    i, j = candidates.i, candidates.j
    kept = j - i >= MIN_SPAN  # Rfam's projected labels have tighter hairpins, which no RNA can form
    if constraint is not None:
        is_free = (constraint.forced[i] == UNPAIRED) & (constraint.forced[j] == UNPAIRED)
        kept &= constraint.may_open[i] & constraint.may_close[j] & (is_free | (constraint.forced[i] == j))
    return replace(candidates, i=i[kept], j=j[kept], of_pairs=candidates.of_pairs[kept])


def _certainly_paired(pairs: PairProbabilities, required: np.ndarray) -> PairProbabilities:
    """Scale up the pairs of bases that must pair, at the cost of their rivals."""
    gain = np.where(required, 1 / np.maximum(pairs.sum_by_base(pairs.p), 1e-12), 1)
    return replace(pairs, p=pairs.p * np.maximum(gain[pairs.i], gain[pairs.j])).capped()


def _deflated(array: np.ndarray) -> np.ndarray:
    return np.frombuffer(zlib.compress(array.tobytes()), np.uint8)


def _inflated(stored: np.ndarray, like: np.ndarray) -> np.ndarray:
    return np.frombuffer(bytearray(isal_zlib.decompress(stored.tobytes())), like.dtype).reshape(*like.shape[:-1], -1)


def _below(tensors: Tensors, prefix: str) -> Tensors:
    return {name.removeprefix(prefix): array for name, array in tensors.items() if name.startswith(prefix)}


@dataclass(frozen=True)
class TvaeModel:
    method = "tvae"

    network: Tvae
    evidence: Evidence
    calibration: Calibration = field(default_factory=Calibration)
    decoder: Decoder = Decoder("gha", -1.0, 1.0)  # noqa: RUF009 (it is frozen)
    notes: dict[str, Any] = field(default_factory=dict)
    style: str = "complete"

    def with_profiles(self, library: Library) -> "TvaeModel":
        return replace(self, evidence=replace(self.evidence, library=Library.join([self.evidence.library, library])))

    def _draw(self, batch: Batch, encoding: Encoding, count: int, seed: int) -> np.ndarray:
        """[draw, pair]"""
        architecture = self.network.architecture
        noise = latent_noise(count, len(batch.bases), architecture.latent_width, architecture.conditional, seed)
        parts = noise.split(max(_BASES_DECODED_AT_ONCE // len(batch.bases), 1))
        return torch.cat([self.network.sample(batch, encoding, part) for part in parts]).double().numpy()

    @torch.inference_mode()
    def network_probabilities(self, candidates: Candidates, style: str, samples: int = 0, seed: int = 0) -> np.ndarray:
        """[row, pair]: the prediction, and then each draw's."""
        if not len(candidates.i):
            return np.zeros((1 + samples, 0))
        batch = as_batch([candidates], [style == "complete"])
        encoding = self.network.encode(batch)
        predicted = self.network.predict(batch, encoding).double().numpy()[None]
        return np.concatenate([predicted, self._draw(batch, encoding, samples, seed)]) if samples else predicted

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble:
        loops = loop_evidence(self.evidence.loop_model, query, samples, seed)
        candidates = find_candidates(query.sequence, loops, self.evidence.library, self.evidence.take_all)
        candidates = _allowed(candidates, query.constraint)
        rows = self.network_probabilities(candidates, self.style, samples, seed)
        predicted, draws = rows[0], rows[1:]
        pairs, decode = self.calibration(candidates, predicted), replace(self.decoder, name="gha", phi=_SAMPLE_PHI)
        if query.constraint is not None:
            pairs = _certainly_paired(pairs, ~query.constraint.may_stay_unpaired)
        if loops.samples is not None:
            draws = member_probabilities(candidates, pairs.p, draws, loops.samples)
        drawn = np.array([decode(replace(pairs, p=p), query.constraint) for p in draws], np.int32).reshape(
            samples, pairs.length
        )
        return Ensemble(pairs.select(pairs.p > SMALLEST_PROBABILITY), drawn, (supporting_family(candidates),))

    def save(self, path: Path, *, quantise: bool = False) -> None:
        weights = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        loop_description, loop_tensors = self.evidence.loop_model.parts() if self.evidence.loop_model else (None, {})
        groups = {
            "network": quantised(weights) if quantise else weights,
            "profiles": {name: _deflated(array) for name, array in self.evidence.library.arrays().items()},
            "loop": loop_tensors,
        }
        description = {
            "architecture": asdict(self.network.architecture),
            "calibration": asdict(self.calibration),
            "decoder": asdict(self.decoder),
            "all_pairs": self.evidence.take_all,
            "families": self.evidence.library.families,
            "loop": loop_description,
            "notes": self.notes,
        }
        write_model(
            path,
            TVAE_FORMAT,
            description,
            {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()},
        )

    @classmethod
    def from_parts(cls, description: dict[str, Any], tensors: Tensors) -> "TvaeModel":
        use_one_thread()
        network = new_network(Architecture(**description["architecture"])).eval()
        network.load_state_dict(
            {name: torch.from_numpy(array) for name, array in dequantised(_below(tensors, "network/")).items()}
        )
        arrays = {name: _inflated(tensors[f"profiles/{name}"], like) for name, like in EMPTY.arrays().items()}
        library = Library(**arrays, families=description["families"])
        loop_model = description["loop"] and LoopModel.from_parts(description["loop"], _below(tensors, "loop/"))
        calibration, decoder = Calibration(**description["calibration"]), Decoder(**description["decoder"])
        return cls(
            network, Evidence(loop_model, library, description["all_pairs"]), calibration, decoder, description["notes"]
        )
