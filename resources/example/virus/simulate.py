"""Write the made-up virus of docs/tutorial-virus.md into this folder.

Its genome is random, except for HIV-1's TAR hairpin and an element that belongs to no known family. Its relatives keep
that element's structure, and its reactivities are simulated from the true structure.
"""

from pathlib import Path

import numpy as np

import stemloop
from stemloop.datasets.mutation import simulated_relative
from stemloop.formats.alphabet import DNA_LETTERS, encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.predictors.tvae.simulation import simulated_probing

TAR = "GGUCUCUCUGGUUAGACCAGAUCUGAGCCUGGGAGCUCUCUGGCUAACUAGGGAACC"
ELEMENT = "((((((((..(((((((....)))))))..((((((..(((((.....)))))..))))))..(((((((....)))))))..))))))))"
BEFORE, AFTER, RELATIVES = 480, 370, 24

rng, folder = np.random.default_rng(3), Path(__file__).parent


def random_bases(length):
    return rng.choice(4, length, p=(0.34, 0.18, 0.18, 0.3)).astype(np.uint8)


def entry(name, bases):
    return f">{name}\n{DNA_LETTERS[bases].tobytes().decode()}\n"


partners, element = parse_structure(ELEMENT), random_bases(len(ELEMENT))
opening = np.flatnonzero(partners > np.arange(len(partners)))
element[opening] = rng.choice(4, len(opening), p=(0.12, 0.38, 0.38, 0.12))
element[partners[opening]] = 3 - element[opening]
genome = np.concatenate([encode(TAR), random_bases(BEFORE), element, random_bases(AFTER)])
truth = parse_structure(stemloop.fold(TAR)[0].structure + "." * BEFORE + ELEMENT + "." * AFTER)
(folder / "virus.fa").write_text(entry("virus", genome))

relatives = (simulated_relative(genome, truth, 0.3, rng)[0] for _ in range(RELATIVES))
(folder / "relatives.fa").write_text("".join(entry(f"relative_{k}", own) for k, own in enumerate(relatives, 1)))

while (probed := simulated_probing("".join("ACGU"[base] for base in genome), truth, rng)).probe != "shape":
    pass
values = np.nan_to_num(probed.reactivity, nan=-999)
(folder / "virus.shape").write_text("".join(f"{k}\t{value:.2f}\n" for k, value in enumerate(values, 1)))
