"""The batches of pre-training: RNAs and their relatives, masked, folded as they are shown, and padded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from stemloop.datasets.corpus import NO_FAMILY, Corpus
from stemloop.datasets.mutation import simulated_relative
from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.language.masking import Mask, corrupted, guided_ratio, pair_match, random_mask
from stemloop.language.settings import Pretraining
from stemloop.models.encoders.base import MASK
from stemloop.models.encoders.own import token_pairs
from stemloop.models.encoding import as_tokens, like_lengths
from stemloop.structure.partition import Floats
from stemloop.structure.wildcards import wildcard_pairs

NO_TARGET = -100  # which PyTorch's losses pass over
_RELATIVE_RATES = (0.1, 0.7)  # changes a base, between an RNA and a simulated relative
_FOUNDER_RATE = 20  # leaves a simulated family little but the structure of the RNA that it came from
_MOST_TRIMMED = 0.12  # of a simulated relative, from each end


class Rna(NamedTuple):
    bases: Bases
    structure: PairTable
    family: int  # RNAs with the same number are relatives


class Padded(NamedTuple):
    """RNAs of like length. The arrays are [RNA, token], except `families`."""

    tokens: NDArray[np.int64]
    hidden_bases: NDArray[np.int64]  # NO_TARGET where the base is shown
    partners: NDArray[np.int64]  # the partner's token, or its own if it is unpaired; NO_TARGET without a structure
    families: NDArray[np.int64]
    pairs: tuple[NDArray, NDArray] | None


def _padded_targets(rows: Sequence[NDArray], tokens: NDArray) -> NDArray[np.int64]:
    targets = np.full(tokens.shape, NO_TARGET)
    for target, row in zip(targets, rows, strict=True):
        target[1 : len(row) + 1] = row
    return targets


def _partner_tokens(structure: PairTable) -> NDArray:
    if (structure == UNPAIRED).all():
        return np.full(len(structure), NO_TARGET)
    return np.where(structure == UNPAIRED, np.arange(len(structure)), structure) + 1


def _mask(structure: PairTable, is_guided: bool, rng: np.random.Generator) -> Mask:
    mask = random_mask(len(structure), rng)
    mask[rng.integers(len(mask))] |= not mask.any()  # so that every batch has a loss
    return pair_match(mask, structure) if is_guided else mask


def _stretch(bases: Bases, structure: PairTable, start: int, stop: int) -> tuple[Bases, PairTable]:
    partners = structure[start:stop]
    return bases[start:stop], np.where((partners >= start) & (partners < stop), partners - start, UNPAIRED)


@dataclass(frozen=True)
class Batches:
    max_length: int
    loop_weights: Floats | None  # if the encoder takes pair probabilities
    device: torch.device

    def padded(self, rnas: Sequence[Rna], is_guided: bool, is_training: bool, rng: np.random.Generator) -> list[Padded]:
        """Outside training, every masked base is hidden, and none is replaced or kept."""
        groups = []
        for group in like_lengths([len(rna.bases) for rna in rnas], self.device):
            bases, structures, families = zip(*(rnas[number] for number in group), strict=True)
            masks = [_mask(structure, is_guided, rng) for structure in structures]
            masked = list(zip(bases, masks, strict=True))
            shown = [corrupted(own, mask, rng) if is_training else np.where(mask, MASK, own) for own, mask in masked]
            tokens, pairs = as_tokens(shown), None
            if self.loop_weights is not None:
                pairs = token_pairs([wildcard_pairs(own, self.loop_weights) for own in shown])
            hidden = _padded_targets([np.where(mask, own.astype(int), NO_TARGET) for own, mask in masked], tokens)
            partners = _padded_targets([*map(_partner_tokens, structures)], tokens)
            groups.append(Padded(tokens, hidden, partners, np.array(families), pairs))
        return groups

    def _simulated(self, rna: Rna, rng: np.random.Generator) -> Rna:
        bases, structure = simulated_relative(rna.bases, rna.structure, rng.uniform(*_RELATIVE_RATES), rng)
        start, from_end = (len(bases) * _MOST_TRIMMED * rng.random(2) ** 3).astype(int)
        return Rna(*_stretch(bases, structure, start, min(len(bases) - from_end, start + self.max_length)), rna.family)

    def _two_relatives(
        self, corpus: Corpus, number: int, alone: int, simulated_share: float, rng: np.random.Generator
    ) -> list[Rna]:
        """`alone` numbers the family if it has no name."""
        rna = Rna(*corpus.draw(number, self.max_length, rng), alone)
        if rng.random() < simulated_share:
            # Known families alone could be learnt by heart, which would teach nothing about new ones.
            bases, structure = simulated_relative(rna.bases, rna.structure, _FOUNDER_RATE, rng, indels=0)
            rna = Rna(bases, structure, alone)
        elif (family := int(corpus.families[number])) != NO_FAMILY:
            rna, members = rna._replace(family=family), corpus.relatives(number)
            if len(others := members[members != number]):
                return [rna, Rna(*corpus.draw(rng.choice(others), self.max_length, rng), family)]
        return [rna, self._simulated(rna, rng)]

    def for_step(self, corpus: Corpus, options: Pretraining, process: int, step: int) -> list[Padded]:
        rng = np.random.default_rng([options.seed, step, process])
        # Both kinds of masking draw the same RNAs, so an ablation sees them in the same order.
        is_guided = rng.random() < guided_ratio(step, options.steps) and options.masking == "sgmlm"
        numbers = rng.integers(len(corpus), size=max(options.batch // options.processes, 1)).tolist()
        if "families" in options.objectives:
            twos = (
                self._two_relatives(corpus, number, -2 - k, options.simulated_share, rng)
                for k, number in enumerate(numbers[::2])
            )
            rnas = [rna for two in twos for rna in two]
        else:
            rnas = [Rna(*corpus.draw(number, self.max_length, rng), NO_FAMILY) for number in numbers]
        return self.padded(rnas, is_guided, True, rng)

    def for_validation(self, corpus: Corpus, size: int, is_guided: bool) -> Iterator[list[Padded]]:
        """Every RNA once, in batches of `size`, and the same each time. An RNA without a family is its own."""
        rng = np.random.default_rng(0)
        order = np.argsort(corpus.families, kind="stable")
        for numbers in np.array_split(order, -(-len(order) // size)):
            families = np.where(corpus.families[numbers] == NO_FAMILY, -2 - numbers, corpus.families[numbers])
            rnas = [Rna(*corpus.draw(k, self.max_length, rng), own) for k, own in zip(numbers, families, strict=True)]
            yield self.padded(rnas, is_guided, False, rng)
