"""The features of RNAs as NumPy arrays, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from stemloop.formats.alphabet import encode
from stemloop.formats.records import Record, length_of
from stemloop.models.devices import choose_device
from stemloop.models.encoders import Encoder, load_encoder
from stemloop.models.encoding import encode_rnas
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import batches, progress

MAX_LENGTH = 1_000_000  # bases
MAX_MATRIX_LENGTH = 10_000  # bases; a matrix grows with the square
_BASES_AT_ONCE = 100_000
_MAPPED_AT_ONCE = 3000  # bases, when attention maps are kept


@dataclass(frozen=True)
class Embedded:
    id: str
    classification: NDArray[np.float32]  # [width]: the state of [CLS]
    bases: NDArray[np.float32]  # [base, width]
    maps: NDArray[np.float32] | None  # [map, base, base]

    @property
    def mean(self) -> NDArray[np.float32]:
        return self.bases.mean(axis=0)

    @property
    def matrix(self) -> NDArray[np.float32] | None:
        return None if self.maps is None else self.maps[0]


def ready_encoder(encoder: str, device: str, threads: int) -> Encoder:
    torch.set_num_threads(threads)
    return load_encoder(encoder).to(choose_device(device))


def embed_records(
    encoder: Encoder,
    records: Sequence[Record],
    long_rnas: str,
    choose_maps: Callable[[torch.Tensor], torch.Tensor] | None = None,
) -> Iterator[Embedded]:
    """Each RNA's states, [width] and [base, width], in order; with `choose_maps`, also [map, base, base]."""
    limit, what = (MAX_MATRIX_LENGTH, "a matrix") if choose_maps else (MAX_LENGTH, "an embedding")
    for record in records:
        if length_of(record) > limit and long_rnas != "truncate":
            raise InputError(f"record {record.id!r} has {length_of(record):,} bases; the limit for {what} is {limit:,}")
    with progress(sum(map(length_of, records)), "nt") as advance:
        for part in batches(records, length_of, _MAPPED_AT_ONCE if choose_maps else _BASES_AT_ONCE):
            with torch.inference_mode():
                encoded = encode_rnas(encoder, [encode(record.sequence) for record in part], long_rnas, choose_maps)
            for record, (classification, bases, maps) in zip(part, encoded, strict=True):
                arrays = classification.cpu().numpy().copy(), bases.cpu().numpy()
                yield Embedded(record.id, *arrays, None if maps is None else maps.cpu().numpy())
            advance(sum(map(length_of, part)))
