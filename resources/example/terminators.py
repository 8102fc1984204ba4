"""Print the example's labelled table: python terminators.py > terminators.tsv

A terminator is a GC-rich hairpin before a run of U. A decoy has the same bases, shuffled.
"""

import numpy as np

rng = np.random.default_rng(0)


def bases(letters, low, high):
    return "".join(rng.choice(list(letters), rng.integers(low, high)))


print("id", "label", "sequence", sep="\t")
for number in range(1, 241):
    stem = bases("GGGCCCAU", 6, 11)
    hairpin = stem + bases("AAGUC", 4, 7) + stem[::-1].translate(str.maketrans("ACGU", "UGCA"))
    sequence = bases("AACGU", 5, 25) + hairpin + bases("UUUUAC", 5, 9) + bases("ACGU", 3, 15)
    is_terminator = number % 3 == 0
    shown = sequence if is_terminator else "".join(rng.permutation(list(sequence)))
    print(f"rna{number}", "terminator" if is_terminator else "decoy", shown, sep="\t")
