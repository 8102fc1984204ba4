"""Pseudoknots: those that can form are found, and rival helices make none."""

import itertools

import numpy as np
import pytest
from hypothesis import given

import stemloop
from helpers import as_table, pair_set, pair_tables, random_rna
from stemloop.formats.dotbracket import parse_structure
from stemloop.structure.decoders import gha
from stemloop.structure.knots import open_strained_pairs
from stemloop.structure.metrics import crossing_pairs, f1
from stemloop.structure.probabilities import PairProbabilities

# Each has two hairpins that share bases. The first is the bistable RNA of Höbartner and Micura.
SWITCHES = [
    "GACCGGAAGGUCCGCCUUCC",
    "GGCGCGAAAACGCGCCAAAAGGCGCG",
    "GGACUGAAGAGUCCAUUGACUCUUC",
    "CGCAGUUAGCUGCGAAACAGCUAA",
    "GCUCGAUACCGAGCUUCGCUCGGUA",
]


def helices(pairs):
    """As (first base, last base, pairs)."""
    return [
        (i, j, next(size for size in itertools.count(1) if (i + size, j - size) not in pairs))
        for i, j in pairs
        if (i - 1, j + 1) not in pairs
    ]


def is_strained(pairs):
    for (i, j, first), (k, m, second) in itertools.permutations(helices(pairs), 2):
        if i < k < j < m and min(first, second) > 1:
            before, middle, after = k - i - first, j - first + 1 - k - second, m - second - j
            if before + middle < 1 + max(second - 7, 0) // 2 or middle + after < max(first // 2, 2):
                return True
    return False


def probabilities(structures, crossing):
    """The sum over (structure, probability)."""
    length = len(structures[0][0])
    parts = [PairProbabilities.certain(parse_structure(text)) for text, _ in structures]
    i, j = (np.concatenate([getattr(part, end) for part in parts]) for end in "ij")
    p = np.repeat([p for _, p in structures], [len(part.i) for part in parts])
    return PairProbabilities(length, i, j, p, np.full(len(p), crossing))


@given(pair_tables(max_length=9))
def test_no_strained_knot_is_left_and_no_other_is_touched(coarse):
    """Each pair becomes a helix of three, so that loops are tight."""
    pairs = {(3 * i + step, 3 * j + 2 - step) for i, j in pair_set(coarse) for step in range(3)}
    partners = as_table(pairs, 3 * len(coarse))
    open_strained_pairs(partners, np.ones(len(partners)))
    assert pair_set(partners) <= pairs
    assert not is_strained(pair_set(partners))
    assert (pair_set(partners) == pairs) == (not is_strained(pairs))


def test_helices_cross_only_if_crossing_is_likely():
    first, second = "((((......))))..........", "......((((..........))))"
    rivals = gha(probabilities([(first, 0.55), (second, 0.45)], 0.05), None)
    assert pair_set(rivals) == pair_set(parse_structure(first))
    knot = gha(probabilities([(first, 0.55), (second, 0.45)], 0.95), None)
    assert pair_set(knot) == pair_set(parse_structure("((((..[[[[))))......]]]]"))


@pytest.mark.parametrize(("p", "is_kept"), [(0.5, False), (0.95, True)])
def test_a_lone_pair_must_be_nearly_certain(p, is_kept):
    assert (gha(probabilities([("..(.....)..", p)], 0.0), None) >= 0).any() == is_kept


def test_switches_fold_without_a_knot():
    folded = stemloop.fold(SWITCHES)
    assert [rna.structure for rna in folded if "[" in rna.structure] == []
    assert folded[0].structure in ("((((....))))........", "....((((((....))))))")
    assert np.mean(["[" in sample for rna in folded for sample in rna.samples]) < 0.1


def test_few_random_rnas_get_a_knot_and_none_a_strained_one():
    folded = stemloop.fold([random_rna(80, seed) for seed in range(100)], samples=4)
    assert np.mean(["[" in rna.structure for rna in folded]) <= 0.1
    assert not any(
        is_strained(pair_set(parse_structure(text))) for rna in folded for text in (rna.structure, *rna.samples)
    )


def test_a_designed_knot_of_no_family_is_found():
    known = parse_structure(".(((((..[[[[[[))))).......]]]]]].")
    (folded,) = stemloop.fold("AGCAGCAACGGUCCGCUGCAAUAAAAGGACCGA")
    assert folded.supported_by == "none"
    assert f1(crossing_pairs(parse_structure(folded.structure)), known) > 0.9
