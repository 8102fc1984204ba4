"""Print the example's simulated RNA families: python families.py > families.tsv

Each family is a random RNA folded by ViennaRNA. Its members keep that structure and mutate, pairs as pairs.
"""

import numpy as np
import RNA

rng = np.random.default_rng(0)
print("id", "family", "sequence", "structure", sep="\t")
for family in range(1, 21):
    founder = rng.choice(list("ACGU"), rng.integers(50, 110))
    structure = RNA.fold("".join(founder))[0]
    partners = np.array(RNA.ptable(structure))[1:] - 1
    for member in range(1, 11):
        bases, rate = founder.copy(), rng.uniform(0.02, 0.35)
        for i in np.flatnonzero(rng.random(len(bases)) < rate):
            if partners[i] < 0:
                bases[i] = rng.choice(list("AACGU"))
            else:
                bases[[i, partners[i]]] = list(rng.choice(["GC", "CG", "AU", "UA"]))
        print(f"sim{family}.{member}", f"sim{family}", "".join(bases), structure, sep="\t")
