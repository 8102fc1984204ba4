"""Rescaling an encoder's features, so that similarities rest on what tells families apart.

Training leaves most of the variation in a few dozen directions, which then decide every similarity. So all directions
first get the same spread. Those in which members of one family differ are then shrunk. Both changes are linear, so they
go into the last layer and cost nothing.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stemloop.datasets.corpus import NO_FAMILY, Corpus
from stemloop.models.encoders.own import OwnEncoder
from stemloop.models.encoding import encode_rnas

_RNAS = 2100  # from which a spread is estimated
_MEMBERS = 3  # of each family
_FLOOR = 0.05  # of the mean variance, added to each direction's so that noise is not blown up
_WITHIN_POWER = 0.75  # at 0.5, tRNAs of other amino acids are hardly nearer to each other than random RNAs


@torch.no_grad()
def _rescale(
    encoder: OwnEncoder,
    guess: nn.Linear,
    corpus: Corpus,
    numbers: Sequence[int],
    spread: Callable[[Tensor], Tensor],
    power: float,
) -> None:
    """Divide each direction by that power of its variance in the `spread` of those RNAs' mean features."""
    if not isinstance(encoder.widen, nn.Sequential) or len(numbers) < 2 * encoder.width:
        return
    rng = np.random.default_rng(0)
    states = [rna.bases for rna in encode_rnas(encoder, [corpus.draw(k, encoder.max_length, rng)[0] for k in numbers])]
    means = torch.stack([own.mean(dim=0) for own in states])
    variances, directions = torch.linalg.eigh(spread(functional.normalize(means, dim=1)).T.cov())
    change = directions / (variances + _FLOOR * variances.mean() + 1e-12) ** power @ directions.T
    centre = means.mean(dim=0)
    change /= ((torch.cat(states) - centre) @ change).std()  # a base's features keep a size of about 1
    last = encoder.widen[-1]
    assert isinstance(last, nn.Linear)
    last.bias.copy_(change @ (last.bias - centre))
    last.weight.copy_(change @ last.weight)
    guess.bias.add_(guess.weight @ centre)
    guess.weight.copy_(guess.weight @ change.inverse())


def _within_families(means: Tensor) -> Tensor:
    members = means.unflatten(0, (-1, _MEMBERS))
    return (members - members.mean(dim=1, keepdim=True)).flatten(0, 1)


def shrink_within_families(encoder: OwnEncoder, guess: nn.Linear, corpus: Corpus) -> None:
    rng, numbers = np.random.default_rng(0), list[int]()
    families, firsts = np.unique(corpus.families, return_index=True)
    for first in rng.permutation(firsts[families != NO_FAMILY]):
        if len(numbers) < _RNAS and len(members := corpus.relatives(first)) > _MEMBERS:
            numbers += rng.choice(members, _MEMBERS, replace=False).tolist()
    _rescale(encoder, guess, corpus, numbers, _within_families, _WITHIN_POWER)


def whiten(encoder: OwnEncoder, guess: nn.Linear, corpus: Corpus) -> None:
    """In place. `guess` reads the features, and is changed so that it guesses as before."""
    numbers = np.random.default_rng(0).choice(len(corpus), min(len(corpus), _RNAS), replace=False).tolist()
    _rescale(encoder, guess, corpus, numbers, lambda means: means, 0.5)
    shrink_within_families(encoder, guess, corpus)
