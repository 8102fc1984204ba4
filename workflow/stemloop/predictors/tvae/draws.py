"""The pair probabilities of one member of TVAE's ensemble.

The decoder alone gives varied structures, but its noise seldom moves a whole helix, as a draw from the loop model does.
So each member starts from the calibrated log-odds and is pushed by both. The strengths were chosen on validation data.
"""

import numpy as np
from numpy.typing import NDArray

from stemloop.predictors.tvae.calibration import Probabilities, logit, sigmoid
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.predictors.tvae.features import PairFeature
from stemloop.runtime.jit import kernel

MEMBERS_PER_DRAW = 4  # of the decoder, whose draws cost far more than the loop model's
_NOISE_REACH = 5  # bases; the latent code of a real structure is alike along a helix
_WINDOW = np.exp(-0.5 * np.linspace(-3, 3, 6 * _NOISE_REACH + 1, dtype=np.float32) ** 2)
_WINDOW /= np.linalg.norm(_WINDOW)
_DECODER_PUSH = 0.15  # the share of a decoder draw's shift in log-odds that a member takes
_LARGEST_DECODER_SHIFT = 8  # log-odds
_LOOP_PUSH = 3.5  # log-odds between a pair that is in the loop model's draw and the same pair left out


@kernel
def _smoothed(white: NDArray[np.float32], window: NDArray[np.float32]) -> NDArray[np.float32]:
    smooth = np.zeros((len(white), white.shape[1] - len(window) + 1), np.float32)
    for row in range(len(white)):
        for offset in range(len(window)):
            for place in range(np.uint64(smooth.shape[1])):
                smooth[row, place] += window[offset] * white[row, place + np.uint64(offset)]
    return smooth


def latent_noise(draws: int, places: int, width: int, is_smooth: bool, seed: int) -> NDArray[np.float32]:
    """[draw, place, latent], each value standard normal."""
    window = _WINDOW if is_smooth else np.ones(1, np.float32)
    white = np.random.default_rng(seed).standard_normal((draws * width, places + len(window) - 1), np.float32)
    return _smoothed(white, window).reshape(draws, width, places).swapaxes(1, 2)


def member_probabilities(
    candidates: Candidates, predicted: Probabilities, decoded: Probabilities, loop_samples: NDArray[np.int32]
) -> Probabilities:
    """[member, pair]. Each member has a draw of the loop model to itself, and shares one of the decoder's."""
    log_odds = logit(predicted)
    shift = np.clip(logit(decoded) - log_odds, -_LARGEST_DECODER_SHIFT, _LARGEST_DECODER_SHIFT)
    shift = shift[np.arange(len(loop_samples)) % len(shift)]
    expected = candidates.of_pairs[:, PairFeature.LOOP_PROBABILITY].astype(np.float64)
    surprise = (loop_samples[:, candidates.i] == candidates.j) - expected
    return sigmoid(log_odds + _DECODER_PUSH * shift + _LOOP_PUSH * surprise)
