"""Maximum-likelihood fit of the loop model.

The gradient of the log-likelihood is the observed count of each feature less its expected count. Exact samples
estimate the second without bias, so the fit needs only the inside pass, and one function counts both.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from stemloop.formats.alphabet import Bases, encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Record
from stemloop.predictors.loop.features import design_matrix
from stemloop.predictors.loop.sampling import sample_structures
from stemloop.structure.loop_terms import SIZE, count_entries
from stemloop.structure.pairs import formable_part
from stemloop.structure.partition import BaseWeights, Floats, inside, log_partition

_SAMPLES_PER_RNA = 6  # drawn structures that estimate the expected counts
_PARTS_OF_BATCH = 2  # fixed, so that the sums, and so the model, do not depend on the number of threads
_WARM_UP_STEPS = 20  # over which the learning rate rises
_SCRATCH = np.zeros(SIZE)


@dataclass(frozen=True)
class Example:
    bases: Bases
    structure: PairTable
    is_core: bool


def as_example(record: Record) -> Example | None:
    """None if the structure has an interior loop longer than the model allows."""
    assert record.structure is not None
    bases = encode(record.sequence)
    structure = formable_part(bases, record.structure)
    return Example(bases, structure, record.style == "core") if count_entries(bases, structure, _SCRATCH, 0.0) else None


def _gradient(examples: Sequence[Example], weights: Floats, core_score: float, seed: int) -> tuple[Floats, float]:
    """The log-likelihood and its gradient. The gradient's last entry is that of `core_score`."""
    gradient = np.zeros(SIZE + 1)
    log_likelihood = 0.0
    observed = np.zeros(SIZE + 1)
    for number, example in enumerate(examples):
        bases = example.bases
        ones = np.ones(len(example.bases))
        pairing = ones * np.exp(core_score * example.is_core)
        evidence = BaseWeights(pairing, pairing, ones, np.zeros(len(ones), np.int32))
        sums = inside(bases, evidence, weights)
        log_likelihood -= log_partition(sums)
        count_entries(bases, example.structure, observed, 1.0)
        observed[-1] += example.is_core * np.count_nonzero(example.structure != UNPAIRED)
        samples = sample_structures(bases, evidence, weights, sums, _SAMPLES_PER_RNA, seed + number)
        for sample in samples:
            count_entries(bases, sample, gradient, -1 / _SAMPLES_PER_RNA)
        gradient[-1] -= example.is_core * np.count_nonzero(samples != UNPAIRED) / _SAMPLES_PER_RNA
    log_likelihood += (observed[:-1] * np.log(weights)).sum() + observed[-1] * core_score
    return gradient + observed, log_likelihood


def fit_scores(
    examples: Sequence[Example],
    shares: Floats,
    *,
    steps: int,
    batch_size: int,
    learning_rate: float,
    penalty: float,
    seed: int,
    threads: int,
    on_step: Callable[[int, float], object],
) -> Floats:
    """Adam on batches drawn by `shares`, with an L2 penalty. `on_step` gets the step and the loss per base.

    Labels of the `core` style leave true pairs out. A score for each of their paired bases, fitted and then
    discarded, takes up that shortfall.
    """
    design = design_matrix()
    rng = np.random.default_rng(seed)
    parameters = np.zeros(design.shape[1] + 1)
    momentum = np.zeros_like(parameters)
    variance = np.zeros_like(parameters)
    with ThreadPoolExecutor(threads) as pool:
        for step in range(1, steps + 1):
            batch = [examples[k] for k in rng.choice(len(examples), batch_size, p=shares / shares.sum())]
            parts = [batch[k::_PARTS_OF_BATCH] for k in range(_PARTS_OF_BATCH)]
            weights = np.exp(design @ parameters[:-1])
            seeds = rng.integers(2**30, size=_PARTS_OF_BATCH).tolist()
            results = list(pool.map(_gradient, parts, repeat(weights), repeat(0.1 * parameters[-1]), seeds))
            by_entry = np.sum([gradient for gradient, _ in results], axis=0) / batch_size
            gradient = np.append(design.T @ by_entry[:-1], 0.1 * by_entry[-1]) - penalty * parameters
            momentum += 0.1 * (gradient - momentum)
            variance += 0.01 * (gradient**2 - variance)
            rate = learning_rate * min(step / _WARM_UP_STEPS, 1) * (1 - (step - 1) / steps)
            parameters += rate * (momentum / (1 - 0.9**step)) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
            on_step(step, -sum(value for _, value in results) / sum(len(example.bases) for example in batch))
    return design @ parameters[:-1]
