"""Folding related RNAs together. `folding` runs it all.

`members` folds each RNA alone, and `selection` chooses the few that inform the others. In `rounds`, `pairwise` finds
which bases of two RNAs correspond, and `sharing` refolds each with what its relatives say. `candidates` describes the
result to the `network`. `alignment` then puts the members into `columns`, whose pairs `covariation` tests.
"""
