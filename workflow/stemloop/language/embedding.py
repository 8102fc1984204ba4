"""The features of RNAs as NumPy arrays, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray

from stemloop.formats.alphabet import encode
from stemloop.formats.records import Record, length_of
from stemloop.models.devices import choose_device
from stemloop.models.encoders import Encoder, load_encoder
from stemloop.models.encoding import encode_rnas
from stemloop.models.training import use_one_thread
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import batches, progress

MAX_LENGTH = 1_000_000  # bases
MAX_MATRIX_LENGTH = 10_000  # bases; a matrix grows with the square
_BASES_AT_ONCE = 20_000
_MAPPED_AT_ONCE = 3000  # bases, when attention maps are kept

ChooseMaps = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True, repr=False)
class Embedded:
    id: str
    classification: NDArray[np.float32]  # [width]: the state of [CLS]
    bases: NDArray[np.float32]  # [base, width]
    maps: NDArray[np.float32] | None  # [map, base, base]

    def __repr__(self) -> str:
        return f"<Embedded {self.id!r}: {len(self.bases):,} bases of {self.bases.shape[1]} features>"

    @property
    def mean(self) -> NDArray[np.float32]:
        return self.bases.mean(axis=0)

    @property
    def matrix(self) -> NDArray[np.float32] | None:
        return None if self.maps is None else self.maps[0]


def ready_encoder(encoder: str, device: str) -> Encoder:
    use_one_thread()
    return load_encoder(encoder).to(choose_device(device))


@torch.inference_mode()
def _embedded(
    encoder: Encoder, long_rnas: str, choose_maps: ChooseMaps | None, records: list[Record]
) -> list[Embedded]:
    encoded = encode_rnas(encoder, [encode(record.sequence) for record in records], long_rnas, choose_maps)
    return [
        Embedded(
            record.id, whole.cpu().numpy().copy(), bases.cpu().numpy(), None if maps is None else maps.cpu().numpy()
        )
        for record, (whole, bases, maps) in zip(records, encoded, strict=True)
    ]


def embed_records(
    encoder: Encoder,
    records: Sequence[Record],
    long_rnas: str,
    choose_maps: ChooseMaps | None = None,
    threads: int = 1,
) -> Iterator[Embedded]:
    """Each RNA's states, [width] and [base, width], in order; with `choose_maps`, also [map, base, base]."""
    limit, what = (MAX_MATRIX_LENGTH, "a matrix") if choose_maps else (MAX_LENGTH, "an embedding")
    for record in records:
        if length_of(record) > limit and long_rnas != "truncate":
            raise InputError(f"record {record.id!r} has {length_of(record):,} bases; the limit for {what} is {limit:,}")
    parts = list(batches(records, length_of, _MAPPED_AT_ONCE if choose_maps else _BASES_AT_ONCE))
    # PyTorch and the loop model both run outside Python's lock, so threads share the one encoder.
    with progress(sum(map(length_of, records)), "nt") as advance, ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(parts), 2 * threads):
            for embedded in pool.map(
                partial(_embedded, encoder, long_rnas, choose_maps), parts[start : start + 2 * threads]
            ):
                yield from embedded
                advance(sum(len(rna.bases) for rna in embedded))
