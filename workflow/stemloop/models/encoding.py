"""RNAs of any length through an encoder: cut into windows, run in groups of like length, and joined again."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from stemloop.models.devices import device_of
from stemloop.models.encoders.base import CLS, PAD, SEP, Encoder
from stemloop.structure.windows import window_starts

_TOKENS_AT_ONCE = {"cpu": 3000, "cuda": 30_000}
_CELLS_AT_ONCE = 300_000  # of one head's attention maps
_MOST_PADDING = {"cpu": 1.25, "cuda": 3.0}


class Encoded(NamedTuple):
    classification: Tensor  # [width]: the state of [CLS], averaged over the windows
    bases: Tensor  # [base, width]
    maps: Tensor | None  # [map, base, base]; 0 between bases that share no window


def like_lengths(lengths: Sequence[int], device: torch.device, cells: float = np.inf) -> Iterator[list[int]]:
    """Groups of items, by their numbers, that waste little when padded to their longest."""
    group: list[int] = []
    for number in np.argsort(lengths, kind="stable").tolist():
        tokens = (len(group) + 1) * lengths[number]
        is_full = tokens > _TOKENS_AT_ONCE[device.type] or tokens * lengths[number] > cells
        if group and (is_full or lengths[number] > 16 + _MOST_PADDING[device.type] * lengths[group[0]]):
            yield group
            group = []
        group.append(number)
    if group:
        yield group


def as_tokens(pieces: Sequence[NDArray]) -> NDArray[np.int64]:
    """[piece, token]: CLS, the bases and SEP, padded to the longest."""
    tokens = np.full((len(pieces), max(map(len, pieces)) + 2), PAD)
    for row, piece in zip(tokens, pieces, strict=True):
        row[0] = CLS
        row[1 : len(piece) + 1] = piece
        row[len(piece) + 1] = SEP
    return tokens


def _starts(length: int, window: int, long_rnas: str) -> Sequence[int]:
    if long_rnas == "overlapping":
        return window_starts(length, window)
    return range(0, length, window) if long_rnas == "adjacent" else [0]


def _join_windows(starts: Sequence[int], windows: Sequence[Encoded]) -> Encoded:
    if len(windows) == 1:
        return windows[0]
    length = starts[-1] + len(windows[-1].bases)
    first = windows[0]
    places = torch.cat([start + torch.arange(len(part.bases)) for start, part in zip(starts, windows, strict=True)])
    places = places.to(first.bases.device)
    summed = first.bases.new_zeros(length, first.bases.shape[1]).index_add(
        0, places, torch.cat([window.bases for window in windows])
    )
    maps = None
    if first.maps is not None:
        maps = first.maps.new_zeros(len(first.maps), length, length)
        depth = first.maps.new_zeros(length, length)
        for start, window in zip(starts, windows, strict=True):
            inside = slice(start, start + len(window.bases))
            assert window.maps is not None
            maps[:, inside, inside] += window.maps
            depth[inside, inside] += 1
        maps /= depth.clamp(min=1)
    classification = torch.stack([window.classification for window in windows]).mean(dim=0)
    return Encoded(classification, summed / places.bincount()[:, None], maps)


def encode_rnas(
    encoder: Encoder,
    rnas: Sequence[NDArray],
    long_rnas: str = "overlapping",
    choose_maps: Callable[[Tensor], Tensor] | None = None,
) -> list[Encoded]:
    """`choose_maps` turns a window's attention, [head of any layer, base, base], into the maps to keep."""
    window = encoder.max_length
    device = device_of(encoder)
    starts = [_starts(len(rna), window, long_rnas) for rna in rnas]
    pieces = [rna[start : start + window] for rna, own in zip(rnas, starts, strict=True) for start in own]
    encoded = {}
    for group in like_lengths([*map(len, pieces)], device, _CELLS_AT_ONCE if choose_maps else np.inf):
        tokens = torch.as_tensor(as_tokens([pieces[k] for k in group]), device=device)
        states, attention = encoder(tokens, choose_maps is not None)
        for row, (number, own) in enumerate(zip(group, states.float().unbind(), strict=True)):
            inside = slice(1, len(pieces[number]) + 1)
            maps = choose_maps(attention[row, :, inside, inside].float()) if choose_maps else None
            encoded[number] = Encoded(own[0], own[inside], maps)
    in_order = (encoded[number] for number in range(len(pieces)))
    return [_join_windows(own, [next(in_order) for _ in own]) for own in starts]


def matrix_feature(encoder: Encoder) -> Callable[[Tensor], Tensor]:
    """For `choose_maps`: structRFM's matrix feature, the mean attention of the last layer."""
    return lambda attention: attention[-encoder.heads :].mean(dim=0, keepdim=True)
