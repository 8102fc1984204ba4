"""The dynamic programme, against enumeration of every structure."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import stemloop
from helpers import CANONICAL, as_table, nested_structures, pair_set, random_rna
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import Constraint, parse_structure
from stemloop.formats.records import Record
from stemloop.paths import LOOP_MODEL, TURNER_MODEL
from stemloop.predictors.base import Query
from stemloop.predictors.loading import load_model
from stemloop.predictors.loop.fit import as_example, fit_scores
from stemloop.predictors.loop.model import LoopModel, ProbingCurve
from stemloop.predictors.vienna import Vienna
from stemloop.runtime.errors import InputError
from stemloop.structure.decoders import Decoder
from stemloop.structure.loop_terms import SIZE, count_entries
from stemloop.structure.partition import inside, log_partition, pair_probabilities

CASES = [
    *(random_rna(length, length) for length in (1, 4, 5, 9, 17, 21)),
    "GGAAACGAAACGAAACAGNACC",  # multiloops
    "GAGCAAAGCAGCAAAGCAC",
    "GG" + "A" * 13 + "GAG" + "A" * 35 + "CC" + "A" * 14 + "CAAC",  # interior loops on both sides of the size limit
    "G" + "A" * 28 + "GGGGAAACC" + "AAGAAAC" + "A" * 29 + "CC",
]


def random_model(seed):
    scores = np.random.default_rng(seed).normal(0, 0.6, SIZE)
    return LoopModel(scores, ProbingCurve([0, 1], [0.7, -1.5]), Decoder("mea", 0, 1))


def obeys(partners, constraint):
    forced = parse_structure("".join(symbol if symbol in "()" else "." for symbol in constraint))
    for k, (symbol, partner) in enumerate(zip(constraint, partners, strict=True)):
        allowed = {".": True, "x": partner < 0, "|": partner >= 0, "<": partner > k, ">": 0 <= partner < k}
        if not allowed.get(symbol, partner == forced[k]):
            return False
    return True


def enumerated(model, sequence, reactivity=None, constraint=None):
    weights = {}
    for pairs in nested_structures(len(sequence), lambda i, j: j - i > 3 and sequence[i] + sequence[j] in CANONICAL):
        partners, counts = as_table(pairs, len(sequence)), np.zeros(SIZE)
        if (not constraint or obeys(partners, constraint)) and count_entries(encode(sequence), partners, counts, 1.0):
            used = np.flatnonzero(counts != 0)
            bonus = 0 if reactivity is None else np.nansum(0.7 - 2.2 * reactivity[partners >= 0])
            weights[frozenset(pairs)] = np.exp(counts[used] @ model.scores[used] + bonus)
    return weights


def assert_matches_enumeration(model, sequence, reactivity=None, constraint=None):
    weights = enumerated(model, sequence, reactivity, constraint)
    total, expected = sum(weights.values()), Counter()
    for pairs, weight in weights.items():
        expected.update(dict.fromkeys(pairs, weight / total))
    query = Query(sequence, reactivity, constraint and Constraint.parse(constraint))
    evidence = model.base_weights(query)
    sums = inside(encode(sequence), evidence, model.weights)
    i, j, p = pair_probabilities(encode(sequence), evidence, model.weights, sums, 0.0)
    assert log_partition(sums) == pytest.approx(np.log(total), abs=1e-9)
    assert dict(zip(zip(i.tolist(), j.tolist(), strict=True), p, strict=True)) == pytest.approx(expected, rel=1e-9)

    draws = 20_000
    seen = Counter(frozenset(pair_set(sample)) for sample in model.predict(query, draws, 1).samples)
    assert seen.keys() <= weights.keys()
    common = [pairs for pairs, weight in weights.items() if draws * weight / total > 10]
    deviation = sum((seen[s] - draws * weights[s] / total) ** 2 / (draws * weights[s] / total) for s in common)
    assert stats.chi2.sf(deviation, len(common)) > 1e-4


@pytest.mark.parametrize("number", range(len(CASES)))
def test_probabilities_and_samples_match_enumeration(number):
    assert_matches_enumeration(random_model(number), CASES[number])


@pytest.mark.parametrize(
    "constraint", [None, "x..x........x.......", "|....|...........|..", "<.<.......>.........", ".(..............)..."]
)
def test_evidence_matches_enumeration(constraint):
    reactivity = np.random.default_rng(0).random(20)
    reactivity[::4] = np.nan
    assert_matches_enumeration(random_model(0), "GGGCUAGAUCCGGAUGCCUC", reactivity, constraint)


def test_weights_of_single_pairs_match_enumeration():
    model, sequence = random_model(0), "GGGCUAGAUCCGGAUGCCUC"
    factors = np.random.default_rng(0).choice([0, 0.3, 1, 5], (20, 20)).astype(np.float32)
    weights = {
        pairs: weight * np.prod([factors[pair] for pair in pairs])
        for pairs, weight in enumerated(model, sequence).items()
    }
    expected = np.zeros((20, 20))
    for pairs, weight in weights.items():
        for pair in pairs:
            expected[pair] += weight / sum(weights.values())
    ensemble, _ = model.fold(encode(sequence), model.base_weights(Query(sequence))._replace(of_pairs=factors), 4000, 0)
    assert ensemble.pairs.dense() == pytest.approx(expected, abs=1e-4)
    assert (ensemble.samples[:, :, None] == np.arange(20)).mean(axis=0) == pytest.approx(
        expected + expected.T, abs=0.04
    )


def test_the_turner_model_gives_viennas_probabilities():
    model, sequences = load_model(TURNER_MODEL), [random_rna(80, seed) for seed in range(20)]
    ours, theirs = (
        [one.predict(Query(sequence), 0, 0).pairs.unpaired for sequence in sequences] for one in (model, Vienna())
    )
    assert np.corrcoef(np.ravel(ours), np.ravel(theirs))[0, 1] > 0.97


def test_a_partition_function_beyond_floating_point_is_exact():
    model, sequence = load_model(LOOP_MODEL), "G" * 700 + "AAAA" + "C" * 700
    sums = inside(encode(sequence), model.base_weights(Query(sequence)), model.weights)
    assert log_partition(sums) > np.log(np.finfo(float).max)
    ensemble = model.predict(Query(sequence), 3, 0)
    paired = ensemble.pairs.sum_by_base(ensemble.pairs.p)
    assert paired.max() < 1 + 1e-9
    assert paired[50:650].min() > 0.9
    assert (ensemble.samples >= 0).mean() > 0.95


@pytest.mark.parametrize("sequence", ["GC" * 1500, "G" * 333 + "C" * 333 + "G" * 334, "A" * 2500, "GGGGAAAACCCC" * 200])
@pytest.mark.parametrize("method", ["loop", "tvae"])
def test_extreme_sequences_give_probabilities(sequence, method):
    (folded,) = stemloop.fold(sequence, method=method, samples=2)
    assert np.all((folded.base_confidence >= 0) & (folded.base_confidence < 1 + 1e-9))


def test_the_fit_recovers_the_model_that_drew_the_structures():
    truth, sequences = load_model(LOOP_MODEL), [random_rna(50, seed) for seed in range(1500)]
    examples = [
        as_example(Record("", sequence, truth.predict(Query(sequence), 1, seed).samples[0]))
        for seed, sequence in enumerate(sequences)
    ]
    settings = {"batch_size": 32, "learning_rate": 0.05, "penalty": 0.001, "seed": 0, "on_step": lambda *_: None}
    fits = [fit_scores(examples, np.ones(len(examples)), steps=250, threads=threads, **settings) for threads in (1, 2)]
    assert np.array_equal(*fits)
    unseen = [Query(random_rna(50, seed)) for seed in range(2000, 2040)]
    unpaired = [
        np.concatenate([model.predict(query, 0, 0).pairs.unpaired for query in unseen])
        for model in (truth, LoopModel(fits[0], truth.probing, truth.decoder))
    ]
    assert np.corrcoef(*unpaired)[0, 1] > 0.93


def test_a_saved_model_loads_whole_and_a_damaged_one_is_refused(tmp_path):
    model, path = random_model(0), tmp_path / "model"
    model.save(path)
    loaded = load_model(path)
    assert loaded.scores == pytest.approx(model.scores, abs=1e-6)
    assert (loaded.probing, loaded.decoder) == (model.probing, model.decoder)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="not a readable model"):
        load_model(path)
