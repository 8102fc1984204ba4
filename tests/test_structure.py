from itertools import combinations

import numpy as np
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st

from helpers import as_table, crosses, nested_structures, pair_set, pair_tables
from stemloop.formats.dotbracket import parse_structure
from stemloop.structure.decoders import gha, mea
from stemloop.structure.ensembles import conformations, psdi
from stemloop.structure.metrics import f1
from stemloop.structure.pairs import nested_part, to_dotbracket
from stemloop.structure.probabilities import PairProbabilities


def probabilities(length, by_pair):
    i, j = np.array(list(by_pair), np.int32).reshape(-1, 2).T.copy()
    return PairProbabilities(length, i, j, np.array(list(by_pair.values()), float))


@given(pair_tables())
def test_dotbracket_round_trip(partners):
    assert np.array_equal(parse_structure(to_dotbracket(partners)), partners)


@given(pair_tables(16))
def test_the_nested_part_is_the_largest(partners):
    kept = pair_set(nested_part(partners))
    assert kept <= pair_set(partners)
    assert not crosses(kept)
    assert len(kept) == max(map(len, nested_structures(len(partners), lambda i, j: partners[i] == j)))


@given(st.integers(0, 10_000), st.sampled_from([0.5, 1, 4]))
def test_mea_is_the_best_of_all_structures(seed, gamma):
    rng, length, by_pair = np.random.default_rng(seed), 11, {}
    for share in rng.dirichlet(np.ones(4)):
        for pair in np.sort(rng.permutation(length)[:8].reshape(4, 2)).tolist():
            by_pair[*pair] = by_pair.get(tuple(pair), 0) + share
    pairs = probabilities(length, by_pair)

    def accuracy(chosen):
        return sum(2 * gamma * by_pair[pair] for pair in chosen) + pairs.unpaired[as_table(chosen, length) < 0].sum()

    best = max(map(accuracy, nested_structures(length, lambda i, j: (i, j) in by_pair)))
    assert accuracy(pair_set(mea(pairs, gamma))) == pytest.approx(best)


def test_gha_lets_pairs_cross_and_gives_a_base_one_partner():
    pairs = probabilities(14, {(0, 8): 0.99, (4, 12): 0.55, (4, 13): 0.45, (1, 7): 0.2})
    assert pair_set(gha(pairs, phi=-1)) == {(0, 8), (4, 12)}
    assert pair_set(gha(pairs, phi=4.2)) == {(0, 8)}


def test_without_phi_gha_asks_less_of_a_doubtful_rna():
    sure = {(k, 29 - k): 0.98 for k in range(6)} | {(6, 23): 0.3}
    assert pair_set(gha(probabilities(30, sure), None)) == sure.keys() - {(6, 23)}
    doubtful = dict.fromkeys(sure, 0.3)
    assert pair_set(gha(probabilities(30, doubtful), None)) == sure.keys()
    assert not pair_set(gha(probabilities(30, dict.fromkeys(sure, 0.05)), None))


def test_entropy_and_confidence():
    pairs = probabilities(8, {(0, 6): 0.5, (0, 7): 0.25})
    assert pairs.entropy()[[0, 1, 6]] == pytest.approx([1.5, 0, 1])
    assert pairs.confidence(as_table([(0, 6)], 8))[[0, 1, 6, 7]] == pytest.approx([0.5, 1, 0.5, 0.75])


def test_psdi_is_the_mean_of_viennas_distances():
    samples = ["((((....))))", "(((......)))", "............", ".((((...))))", "((((....))))"]
    expected = np.mean([RNA.bp_distance(*two) for two in combinations(samples, 2)])
    assert psdi(np.array([parse_structure(sample) for sample in samples])) == pytest.approx(expected)
    assert conformations(samples)[0] == ("((((....))))", 0.4)


def test_f1():
    assert f1(parse_structure("((....))"), parse_structure("(.(...))")) == 0.5
    assert f1(parse_structure("...."), parse_structure("....")) == 1
