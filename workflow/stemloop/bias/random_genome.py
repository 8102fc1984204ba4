"""A made-up genome to simulate reads from."""

from itertools import pairwise

import numpy as np

from stemloop.bias.features import centred_means
from stemloop.formats.alphabet import DNA_LETTERS
from stemloop.formats.annotation import Transcript
from stemloop.formats.reference import reverse_complement

_GC_BETWEEN_GENES = 0.05  # standard deviation
# The exons that each isoform has: all, one skipped, a later start or an earlier end, and so on.
_ISOFORMS = ((0, 1, 2, 3, 4), (0, 1, 3, 4), (1, 2, 3, 4), (0, 1, 2, 3), (0, 2, 3, 4), (0, 1, 2, 4))
_CUTS = np.array([0, 0.2, 0.35, 0.5, 0.7, 1])


def random_sequence(length: int, rng: np.random.Generator, gc: float = 0.5) -> str:
    """GC content drifts along it, about as much as along a human mRNA."""
    drift = centred_means(rng.normal(size=length + 150), 150)[75:-75] * 0.08 * 150**0.5
    codes = np.where(rng.random(length) < gc + drift, rng.choice([1, 2], length), rng.choice([0, 3], length))
    return DNA_LETTERS[codes].tobytes().decode()


def random_genome(genes: int, isoforms: int, rng: np.random.Generator) -> tuple[str, list[Transcript], list[str]]:
    """A chromosome of genes on both strands, each with up to so many isoforms, and their models and sequences."""
    pieces, size, models, sequences = list[str](), 0, [], []
    for number in range(1, genes + 1):
        gene, strand = f"SIM{number}", "+-"[number % 2]
        whole = random_sequence(int(rng.integers(1200, 1800)), rng, rng.normal(0.5, _GC_BETWEEN_GENES))
        exons, spans = [whole[start:stop] for start, stop in pairwise((_CUTS * len(whole)).astype(int))], {}
        for exon in range(len(exons))[:: 1 if strand == "+" else -1]:
            parts = (f"GT{random_sequence(200, rng)}AG", exons[exon])
            pieces += parts if strand == "+" else map(reverse_complement, parts)
            size += sum(map(len, parts))
            spans[exon] = (size - len(exons[exon]), size)
        for isoform, own in enumerate(_ISOFORMS[: rng.integers(isoforms) + 1], 1):
            places = sorted(spans[exon] for exon in own)
            models.append(Transcript(f"{gene}.{isoform}", gene, gene, "chr1", strand, places, "protein_coding"))
            sequences.append("".join(exons[exon] for exon in own))
    return "".join(pieces) + random_sequence(200, rng), models, sequences
