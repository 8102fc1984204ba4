"""The geometry network with its inputs and its file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from stemloop.formats.alphabet import UNKNOWN
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.model_file import GEOMETRY_FORMAT, below, grouped, read_model, write_model
from stemloop.models.devices import device_of, load_weights, weights_of
from stemloop.models.encoders import Encoder, new_encoder
from stemloop.models.encoding import encode_rnas, matrix_feature
from stemloop.models.geometry_network import OFFSET_CODES, GeometryNetwork, PairInputs
from stemloop.predictors.homology.alignment import states_of
from stemloop.tertiary.geometry import COSINE_BINS, COSINES, DISTANCE_BINS, SITES, Distributions
from stemloop.tertiary.pairing import Pairing

_BASE_FEATURES = UNKNOWN + 3  # the one-hot base, whether it opens or closes a pair, and its chance of being unpaired
_PAIR_FEATURES = 7  # the `values` of PairInputs
_OF_DISTANCES = len(SITES) * DISTANCE_BINS  # the logits that come before those of the cosines
_ROWS_AT_ONCE = 50


def _offset_code(offsets: NDArray, is_known: NDArray | bool = True) -> NDArray:
    """Offsets of up to 12 have a code each, and longer ones share codes ever more."""
    size = np.abs(offsets)
    middle = OFFSET_CODES // 2
    sizes = np.minimum(np.minimum(size, 12 + 3 * np.log2(np.maximum(size, 12) / 12)), middle - 1).astype(np.int64)
    return (middle + np.sign(offsets) * sizes) * is_known


def split_logits(logits: Tensor) -> tuple[Tensor, Tensor]:
    """[..., output] to [..., site, bin] for distances and [..., cosine, bin] for orientations."""
    of_distances, of_cosines = logits.float().split([_OF_DISTANCES, COSINES * COSINE_BINS], dim=-1)
    return of_distances.unflatten(-1, (len(SITES), -1)), of_cosines.unflatten(-1, (COSINES, -1))


@dataclass(frozen=True)
class GeometryModel:
    network: GeometryNetwork
    encoder: Encoder | None
    sizes: dict[str, int]
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def new(cls, sizes: dict[str, int], encoder: Encoder | None) -> "GeometryModel":
        outputs = _OF_DISTANCES + COSINES * COSINE_BINS
        return cls(
            GeometryNetwork(sizes["width"], sizes["blocks"], _BASE_FEATURES, _PAIR_FEATURES, outputs), encoder, sizes
        )

    def to(self, device: torch.device) -> "GeometryModel":
        for module in filter(None, (self.network, self.encoder)):
            module.to(device)
        return self

    @torch.no_grad()
    def inputs(self, pairing: Pairing) -> PairInputs:
        partners = pairing.structure
        pairs = pairing.probabilities
        length = len(pairing.bases)
        places = np.arange(length)
        is_paired = partners != UNPAIRED
        steps = pairing.steps_between()
        codes = [
            _offset_code(places - places[:, None]),
            _offset_code(places - partners[:, None], is_paired[:, None]),
            _offset_code(places[:, None] - partners, is_paired),
            _offset_code(partners - partners[:, None], is_paired & is_paired[:, None]),
            np.minimum(np.minimum(steps, 12 + steps / 2), OFFSET_CODES - 1),
        ]
        chances = np.zeros((length, length))
        matrix = np.zeros((length, length))
        chances[pairs.i, pairs.j] = chances[pairs.j, pairs.i] = pairs.p
        if self.encoder:
            (encoded,) = encode_rnas(self.encoder, [pairing.bases], choose_maps=matrix_feature(self.encoder))
            assert encoded.maps is not None
            matrix = np.log1p(min(length, self.encoder.max_length) * encoded.maps[0].cpu().numpy()) - 0.6
        values = [
            3 * chances,
            np.sqrt(chances),
            3 * (partners[:, None] == places),
            matrix,
            matrix.T,
            np.log1p(steps) - 2,
        ]
        values.append(np.full((length, length), np.log(min(length, 400) / 80)))
        of_bases = [*(pairing.bases == np.arange(UNKNOWN)[:, None]), *states_of(partners), pairs.unpaired]
        arrays = (
            np.array(of_bases, np.float32).T,
            np.dstack(codes).astype(np.uint8),
            np.dstack(values).astype(np.float32),
        )
        return PairInputs(*(torch.as_tensor(array, device=device_of(self.network)) for array in arrays))

    @torch.no_grad()
    def predict(self, pairing: Pairing) -> Distributions:
        rows = self.network(self.inputs(pairing)).split(_ROWS_AT_ONCE)
        parts = [[own.softmax(-1).cpu().numpy() for own in split_logits(self.network.predict(part))] for part in rows]
        of_distances, of_cosines = map(np.concatenate, zip(*parts, strict=True))
        return (of_distances + of_distances.swapaxes(0, 1)) / 2, of_cosines

    def save(self, path: Path) -> None:
        description = {"sizes": self.sizes, "encoder": self.encoder and self.encoder.description, "notes": self.notes}
        groups = {"network": weights_of(self.network), "encoder": weights_of(self.encoder) if self.encoder else {}}
        write_model(path, GEOMETRY_FORMAT, description, grouped(groups))

    @classmethod
    def load(cls, path: Path) -> "GeometryModel":
        description, tensors = read_model(path, GEOMETRY_FORMAT)
        model = cls.new(description["sizes"], description["encoder"] and new_encoder(description["encoder"]))
        load_weights(model.network, below(tensors, "network"))
        if model.encoder:
            load_weights(model.encoder, below(tensors, "encoder"))
        model.notes.update(description["notes"])
        return model
