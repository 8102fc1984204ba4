"""How often the default method gives a pseudoknot, or a lone pair, to RNAs that should have none."""

import numpy as np

import stemloop
from common import held_out_parser

arguments = held_out_parser(__doc__).parse_args()
rng = np.random.default_rng(0)
sets = {
    "random 80-mers": ["".join(rng.choice(list("ACGU"), 80)) for _ in range(500)],
    "a fifth of bpRNA-new": [rna.sequence for rna in stemloop.read(arguments.data / "structure/bprna_new.tsv.gz")[::5]],
}
for name, sequences in sets.items():
    folded = stemloop.fold(sequences, model=arguments.model, threads=2)
    knotted = np.mean(["[" in rna.structure for rna in folded])
    in_samples = np.mean(["[" in sample for rna in folded for sample in rna.samples])
    lone = np.mean([any(f"..{mark}.." in rna.structure for mark in "([") for rna in folded])
    print(f"{name}: a knot in {knotted:.1%} and in {in_samples:.1%} of samples; a lone pair in {lone:.1%}")
