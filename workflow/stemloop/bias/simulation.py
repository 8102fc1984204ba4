"""Reads with known bias, and a small genome to draw them from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stemloop.bias.estimates import in_decile_gaps
from stemloop.bias.features import Floats, centred_means, is_gc, mfe_by_base, window_mfe
from stemloop.bias.priming import around_starts, both_strands
from stemloop.formats.alphabet import Bases, encode
from stemloop.formats.annotation import Transcript
from stemloop.formats.reference import reverse_complement

_ADAPTERS = ("AGATCGGAAGAGCACACGTCTGAACTCCAGTCA", "AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGT")  # Illumina's TruSeq
_STRUCTURE_WINDOW = 50
# An invented preference for A, C, G, T or N at each base of the primer.
_PRIMER_SCORES = np.array(
    [[-1, 1, 1, -1, 0], [-1, 0, 0, 1, 0], [0, 1, -1, 0, 0], [1, -1, 0, 0, 0], [1, -1, 0, 0, 0], [0, -1, -1, 2, 0]],
    float,
)


@dataclass(frozen=True)
class Protocol:
    """Each bias is the fold change from the 10th to the 90th percentile of its cause within a transcript."""

    gc: float = 1.0
    structure: float = 1.0
    hexamer: float = 1.0
    three_prime: float = 1.0
    coverage: float = 100.0  # read bases for each base of a transcript
    read_length: int = 100
    fragment_length: int = 200
    paired: bool = True
    strandedness: str = "reverse"
    error_rate: float = 0.001


def _letters(codes: np.ndarray) -> str:
    return np.frombuffer(b"ACGT", np.uint8)[codes].tobytes().decode()


def random_sequence(length: int, rng: np.random.Generator) -> str:
    """GC content drifts along it, about as much as along a human mRNA."""
    drift = centred_means(rng.normal(size=length + 150), 150)[75:-75] * 0.08 * 150**0.5
    is_strong = rng.random(length) < 0.5 + drift
    return _letters(np.where(is_strong, rng.choice([1, 2], length), rng.choice([0, 3], length)))


def random_genome(genes: int, rng: np.random.Generator) -> tuple[str, list[Transcript], list[str]]:
    """A chromosome of three-exon genes on both strands, with their transcripts' models and sequences."""
    genome = ""
    models = []
    sequences = []
    for number in range(1, genes + 1):
        sequence = random_sequence(int(rng.integers(1200, 1800)), rng)
        strand = "+-"[number % 2]
        on_plus, (donor, acceptor) = (
            (sequence, ("GT", "AG")) if strand == "+" else (reverse_complement(sequence), ("CT", "AC"))
        )
        cuts = [0, len(sequence) // 4, len(sequence) * 3 // 5, len(sequence)]
        exons = []
        for start, stop in pairwise(cuts):
            genome += donor + random_sequence(200, rng) + acceptor
            exons.append((len(genome), len(genome) + stop - start))
            genome += on_plus[start:stop]
        models.append(
            Transcript(f"SIM{number}.1", f"SIM{number}", f"SIM{number}", "chr1", strand, exons, "protein_coding")
        )
        sequences.append(sequence)
    return genome + random_sequence(200, rng), models, sequences


def _log_bias(fold: float, cause: Floats) -> Floats:
    scaled = in_decile_gaps(cause.ravel())
    return np.zeros(cause.shape) if scaled is None else np.log(fold) * scaled.reshape(cause.shape)


def _draw_fragments(
    bases: Bases, count: int, protocol: Protocol, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Starts and stops, drawn exactly from all fragments that fit."""
    mean, spread = protocol.fragment_length, protocol.fragment_length / 6
    sizes = np.unique(np.clip(np.arange(round(mean - 3 * spread), round(mean + 3 * spread) + 1), 1, len(bases)))
    which, starts = np.nonzero(np.arange(len(bases)) + sizes[:, None] <= len(bases))
    stops = starts + sizes[which]

    def over_fragment(values: np.ndarray, margin: int = 0) -> Floats:
        sums = np.concatenate([[0], np.cumsum(values)])
        trim = np.minimum(margin, (stops - starts - 1) // 2)
        return (sums[stops - trim] - sums[starts + trim]) / (stops - starts - 2 * trim)

    scores = -0.5 * ((stops - starts - mean) / spread) ** 2
    if protocol.gc != 1:
        scores += _log_bias(protocol.gc, over_fragment(is_gc(bases)))
    if protocol.structure != 1:
        mfe = mfe_by_base(window_mfe(bases, _STRUCTURE_WINDOW), len(bases))
        scores += _log_bias(protocol.structure, -over_fragment(mfe, _STRUCTURE_WINDOW // 2))
    if protocol.three_prime != 1:
        scores += _log_bias(protocol.three_prime, (starts + stops) / 2)
    priming = _log_bias(
        protocol.hexamer, _PRIMER_SCORES[np.arange(6), around_starts(both_strands(bases), range(6))].sum(-1)
    )
    weights = np.exp(scores + priming[0, starts] + priming[1, len(bases) - stops])
    drawn = rng.choice(len(weights), count, p=weights / weights.sum())
    return starts[drawn], stops[drawn]


def _read_with_errors(insert: str, adapter: str, protocol: Protocol, rng: np.random.Generator) -> str:
    read = (insert + adapter).ljust(protocol.read_length, "G")[: protocol.read_length]
    for place in rng.integers(len(read), size=rng.binomial(len(read), protocol.error_rate)):
        read = read[:place] + "ACGT".replace(read[place], "")[rng.integers(3)] + read[place + 1 :]
    return read


def simulate_reads(sequences: Sequence[str], protocol: Protocol, rng: np.random.Generator) -> list[tuple[str, ...]]:
    """Each fragment's one or two reads, in random order."""
    sense_share = {"forward": 1, "reverse": 0, "unstranded": 0.5}[protocol.strandedness]
    fragments = []
    for sequence in sequences:
        count = rng.poisson(protocol.coverage * len(sequence) / (protocol.read_length * (1 + protocol.paired)))
        for start, stop in zip(*_draw_fragments(encode(sequence), count, protocol, rng), strict=True):
            ends = [sequence[start:stop], reverse_complement(sequence[start:stop])][
                :: 1 if rng.random() < sense_share else -1
            ]
            fragments.append(
                tuple(
                    _read_with_errors(ends[mate], _ADAPTERS[mate], protocol, rng) for mate in range(1 + protocol.paired)
                )
            )
    return [fragments[number] for number in rng.permutation(len(fragments))]
