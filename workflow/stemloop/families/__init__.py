"""Finding known RNA families anywhere in a sequence.

`estimation` makes a model of each family's alignment, and `models` holds them all. `search` passes a sequence through
three stages, each slower and more exact than the last: matches without gaps and then with gaps (`filters`), and a full
alignment that also scores the family's base pairs (`viterbi`). `overlaps` chooses among families that match one place.
"""
