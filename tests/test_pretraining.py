"""What `pretrain` teaches beyond masked bases, and what the bundled encoder has learnt."""

import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

import stemloop
from helpers import CANONICAL, CLOVERLEAF, REPOSITORY, TRNA, pair_set, pair_tables, random_rna, rows
from stemloop.cli import main
from stemloop.datasets.corpus import Corpus
from stemloop.datasets.mutation import simulated_relative
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.jobs.pretrain.corpus import pack_corpus
from stemloop.jobs.pretrain.files import PretrainTables
from stemloop.jobs.pretrain.options import PretrainOptions
from stemloop.jobs.pretrain.steps import fit, new_own_encoder
from stemloop.language.batches import NO_TARGET, Rna
from stemloop.language.pretraining import MaskedModel, contrast_loss
from stemloop.language.whitening import whiten
from stemloop.language.zero_shot import attention_structure, family_pairs
from stemloop.models.encoders.base import MASK
from stemloop.models.encoding import encode_rnas
from stemloop.paths import BUNDLED_ENCODER, LOOP_MODEL
from stemloop.predictors.base import Query
from stemloop.predictors.loading import load_model
from stemloop.runtime.config import resolve_options
from stemloop.structure.partition import log_partition
from stemloop.structure.wildcards import wildcard_pairs, wildcard_weights

FAMILIES = REPOSITORY / "resources/example/families.tsv"


def text(bases):
    return "".join("ACGU"[base] for base in bases)


@given(pair_tables(60))
def test_a_simulated_relative_keeps_every_pair(partners):
    rng, bases = np.random.default_rng(len(partners)), encode(random_rna(len(partners), 0))
    relative, kept = simulated_relative(bases, partners, 1.0, rng)
    before, after = sorted(pair_set(partners)), sorted(pair_set(kept))
    assert np.argsort(np.ravel(before)).tolist() == np.argsort(np.ravel(after)).tolist()
    assert [text(bases[[*pair]]) in CANONICAL for pair in before] == [
        text(relative[[*pair]]) in CANONICAL for pair in after
    ]


def test_an_unknown_base_pairs_about_as_the_four_bases_would():
    """The exact answer weighs each base's pair probabilities by its partition function."""
    model, hairpin = load_model(LOOP_MODEL), "AAAGGCNCAGAAAUGNGCCAAA"
    matrices, weights = [], []
    for one, other in itertools.product("ACGU", repeat=2):
        query = Query(hairpin.replace("N", one, 1).replace("N", other))
        ensemble, sums = model.fold(encode(query.sequence), model.base_weights(query))
        matrices.append(ensemble.pairs.dense())
        weights.append(np.exp(log_partition(sums)))
    found = wildcard_pairs(encode(hairpin), wildcard_weights(model.scores)).dense()
    assert found[6, 15] > 0.7 and found == pytest.approx(np.average(matrices, 0, weights), abs=0.15)


def test_the_encoder_is_shown_nothing_of_a_masked_base():
    batches, structure = MaskedModel.load(BUNDLED_ENCODER).batches, parse_structure(CLOVERLEAF)
    (first,) = batches.padded([Rna(encode(TRNA), structure, 0)], False, False, np.random.default_rng(0))
    is_masked = first.tokens[0, 1:-1] == MASK
    other = np.where(is_masked, 3 - encode(TRNA), encode(TRNA))
    (second,) = batches.padded([Rna(other, structure, 0)], False, False, np.random.default_rng(0))
    assert ((first.hidden_bases != second.hidden_bases) == (first.hidden_bases != NO_TARGET)).all() and is_masked.any()
    assert all(
        np.array_equal(*two) for two in zip((first.tokens, *first.pairs), (second.tokens, *second.pairs), strict=True)
    )


def test_the_contrast_loss_equals_its_formula():
    means, families = torch.randn(5, 4, generator=torch.Generator().manual_seed(0)), [0, 0, 0, 1, 2]
    odds = np.exp(np.array([[torch.cosine_similarity(a, b, 0) / 0.07 for b in means] for a in means], float))
    terms = [-np.log(odds[i, j] / (odds[i].sum() - odds[i, i])) for i, j in itertools.permutations(range(3), 2)]
    assert contrast_loss(means, torch.tensor(families)).item() == pytest.approx(np.mean(terms), rel=1e-4)


def test_workers_do_not_change_what_is_learnt(tmp_path):
    sizes = {"layers": 1, "width": 16, "heads": 2, "steps": 6, "batch": 6}
    options = resolve_options("pretrain", PretrainOptions, {"data": str(FAMILIES), **sizes})
    pack_corpus(tmp_path / "corpus", options)
    for threads in (1, 2):
        files = tmp_path / f"{threads}", PretrainTables.within(tmp_path), tmp_path / "run.json", tmp_path / "checkpoint"
        fit(tmp_path / "corpus", *files, options, "", threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_whitening_brings_families_together_and_keeps_the_guesses(tmp_path):
    options = resolve_options("pretrain", PretrainOptions, {"data": str(FAMILIES), "layers": 1, "output_width": 8})
    pack_corpus(tmp_path / "corpus", options)
    torch.manual_seed(0)
    model, rnas = MaskedModel(new_own_encoder(options)), [encode(rna.sequence) for rna in stemloop.read(FAMILIES)]

    families = [rna.family for rna in stemloop.read(FAMILIES)]

    @torch.no_grad()
    def guesses_and_silhouette():
        states = [rna.bases for rna in encode_rnas(model.encoder, rnas)]
        return model.guess(states[0]).numpy(), silhouette_score([own.mean(dim=0) for own in states], families)

    guesses, silhouette = guesses_and_silhouette()
    whiten(model.encoder, model.guess, Corpus(tmp_path / "corpus/train"))
    later_guesses, later_silhouette = guesses_and_silhouette()
    assert later_guesses == pytest.approx(guesses, abs=1e-3) and later_silhouette > silhouette


def test_few_rnas_give_each_pair_once():
    same, other = family_pairs(["a", "b", "a", "", "a", "b"], 0)
    assert sorted(map(sorted, same.T.tolist())) == [[0, 2], [0, 4], [1, 5], [2, 4]]
    assert len({*map(tuple, other.T)}) == other.shape[1] == 6


def test_the_bundled_encoder_attends_to_a_trnas_partners():
    matrix = stemloop.embed(TRNA, matrix=True)[0].matrix
    assert len(pair_set(attention_structure(matrix, encode(TRNA), 0.25)) & pair_set(parse_structure(CLOVERLEAF))) >= 17


def test_a_trnas_nearest_neighbour_is_a_trna(write, tmp_path):
    rnas = {"tRNA Phe": TRNA}
    rnas["tRNA Asp"] = "UCCGUGAUAGUUUAAUGGUCAGAAUGGGCGCUUGUCGCGUGCCAGAUCGGGGUUCAAUUCCCCGUCGCGGAGCCA"
    rnas["tRNA fMet"] = "CGCGGGGUGGAGCAGCCUGGUAGCUCGUCGGGCUCAUAACCCGAAGAUCGUCGGUUCAAAUCCGGCCCCCGCAACCA"
    rnas |= {f"random {k}": random_rna(76, k) for k in range(57)}
    source = write("r.fa", "".join(f">{name}\n{sequence}\n" for name, sequence in rnas.items()))
    assert main(["embed", str(source), "--out", str(tmp_path / "out"), "--no-map", "--neighbours", "2"]) == 0
    listed, means = rows(tmp_path / "out/neighbours.tsv"), np.load(tmp_path / "out/mean.npy")
    assert all(row["neighbour"].startswith("tRNA") for row in listed[:6:2])
    distances, nearest = NearestNeighbors(n_neighbors=2, metric="cosine").fit(means - means.mean(axis=0)).kneighbors()
    assert [row["neighbour"] for row in listed] == [[*rnas][k] for k in nearest.ravel()]
    assert [float(row["similarity"]) for row in listed] == pytest.approx(1 - distances.ravel(), abs=1e-4)


@pytest.mark.slow
def test_the_map_keeps_families_together(tmp_path):
    assert main(["embed", str(FAMILIES), "--out", str(tmp_path / "out")]) == 0
    listed = rows(tmp_path / "out/rnas.tsv")
    nearest = (
        NearestNeighbors(n_neighbors=1).fit([[float(row["x"]), float(row["y"])] for row in listed]).kneighbors()[1]
    )
    assert np.mean([row["family"] == listed[k]["family"] for row, (k,) in zip(listed, nearest, strict=True)]) > 0.9
