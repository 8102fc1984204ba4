from argparse import Namespace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from scipy import stats

import stemloop
from helpers import CANONICAL, REPOSITORY, TRNA, pair_set, pair_tables, random_rna, rows, run_workflow
from stemloop.cli import main
from stemloop.datasets.corpus import Corpus, corpus_writer
from stemloop.formats.alphabet import encode
from stemloop.formats.model_file import below, grouped
from stemloop.formats.records import Record
from stemloop.jobs.pretrain.corpus import pack_corpus
from stemloop.jobs.pretrain.options import CorpusOptions
from stemloop.language import zero_shot
from stemloop.language.masking import corrupted, guided_ratio, pair_match, random_mask
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import load_weights, weights_of
from stemloop.models.encoders import load_encoder, new_encoder
from stemloop.models.encoders.base import MASK
from stemloop.models.encoding import encode_rnas
from stemloop.models.training import Schedule, train
from stemloop.paths import BUNDLED_ENCODER

FAMILIES = REPOSITORY / "resources/example/families.tsv"


@given(pair_tables())
def test_pair_match_adds_exactly_the_partners(partners):
    mask = np.random.default_rng(len(partners)).random(len(partners)) < 0.3
    expected = {*np.flatnonzero(mask), *(k for pair in pair_set(partners) if mask[[*pair]].any() for k in pair)}
    assert {*np.flatnonzero(pair_match(mask, partners))} == expected


def test_masking_follows_the_paper():
    assert [guided_ratio(step, 100) for step in (1, 15, 50, 85, 100)] == pytest.approx([0, 0, 0.25, 0.5, 0.5])
    rng, bases = np.random.default_rng(0), encode(random_rna(200_000, 0))
    mask = random_mask(len(bases), rng)
    shown = corrupted(bases, mask, rng)
    assert (shown == bases)[~mask].all()
    # A quarter of the random bases are the old one again.
    shares = mask.mean(), (shown[mask] == MASK).mean(), (shown == bases)[mask].mean()
    assert shares == pytest.approx((0.15, 0.8, 0.125), abs=0.01)


@given(pair_tables())
def test_a_corpus_keeps_the_canonical_pairs_within_a_stretch(tmp_path_factory, partners):
    folder, sequence = tmp_path_factory.mktemp("corpus") / "c", random_rna(len(partners), len(partners))
    with corpus_writer(folder) as add:
        add(Record("other", "ACGU"))
        add(Record("rna", sequence, partners))
    bases, kept = Corpus(folder).draw(1, 20, np.random.default_rng(0))
    start = sequence.index("".join("ACGU"[base] for base in bases))
    inside = {(i - start, j - start) for i, j in pair_set(partners) if sequence[i] + sequence[j] in CANONICAL}
    assert pair_set(kept) == {(i, j) for i, j in inside if i >= 0 and j < 20}


def test_excluded_and_validation_sequences_are_never_trained_on(write, tmp_path):
    records = stemloop.read(FAMILIES)
    exclude = write("test.fa", "".join(f">{rna.id}\n{rna.sequence.lower()}\n" for rna in records[:50]))
    pack_corpus(tmp_path / "c", CorpusOptions([FAMILIES, FAMILIES], [], [exclude], 0))
    train, valid = (
        {corpus.draw(k, 999, np.random.default_rng())[0].tobytes() for k in range(len(corpus))}
        for corpus in (Corpus(tmp_path / "c/train"), Corpus(tmp_path / "c/valid"))
    )
    assert valid and not train & valid
    assert train | valid == {encode(rna.sequence).tobytes() for rna in records[50:]}


def test_an_embedding_does_not_depend_on_its_batch_and_windows_are_averaged():
    assert BUNDLED_ENCODER.stat().st_size < 10e6
    long = random_rna(768, 0)
    alone, (first, second) = stemloop.embed(TRNA, matrix=True)[0], stemloop.embed([long[:512], long[256:]])
    together, _, whole = stemloop.embed([TRNA.lower().replace("u", "t"), random_rna(90, 1), long], matrix=True)
    assert together.bases == pytest.approx(alone.bases, abs=1e-4)
    assert together.matrix == pytest.approx(alone.matrix, abs=1e-5)
    expected = np.vstack([first.bases[:256], (first.bases[256:] + second.bases[:256]) / 2, second.bases[256:]])
    assert whole.bases == pytest.approx(expected, abs=1e-4)
    assert whole.matrix[0, 600] == 0 < whole.matrix[300, 600]
    assert stemloop.embed(long, long_rnas="truncate")[0].bases == pytest.approx(first.bases, abs=1e-4)
    assert stemloop.embed(long, long_rnas="adjacent")[0].bases[:512] == pytest.approx(first.bases, abs=1e-4)


def check_against(source, states, attention):
    """The library's own result for the tRNA, beside ours for it as lower-case DNA in a padded batch."""
    ours = stemloop.embed([TRNA.lower().replace("u", "t"), TRNA + "ACGRN"], encoder=source, matrix=True)[0]
    assert np.vstack([ours.classification, ours.bases]) == pytest.approx(states[:-1].detach().numpy(), abs=1e-4)
    assert ours.matrix == pytest.approx(attention.mean(0)[1:-1, 1:-1].detach().numpy(), abs=1e-5)
    loaded = load_encoder(source)
    load_weights(stored := new_encoder(loaded.description), below(grouped({"e": weights_of(loaded)}), "e"))
    assert encode_rnas(stored, [encode(TRNA)])[0].bases.detach().numpy() == pytest.approx(ours.bases, abs=1e-4)
    assert len(stemloop.embed(random_rna(300, 0), encoder=source)[0].bases) == 300


def test_a_random_checkpoint_of_structrfm(tmp_path):
    import tokenizers
    import transformers

    vocabulary = {token: k for k, token in enumerate(["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]", *"AUCGN"])}
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("unk", "cls", "sep", "pad", "mask")}
    core = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [], unk_token="[UNK]"))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, **special)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    settings = {"max_position_embeddings": 102, "initializer_range": 0.3, "attn_implementation": "eager"}
    model = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=10, **sizes, **settings)).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    output = model.bert(tokenizer(f"[CLS]{TRNA}[SEP]", return_tensors="pt").input_ids, output_attentions=True)
    check_against(tmp_path, output.last_hidden_state[0], output.attentions[-1][0])


@pytest.fixture
def rna_fm(tmp_path):
    """A small RNA-FM with random weights, saved as renamed.pth, and its alphabet."""
    import fm

    sizes = {"layers": 2, "embed_dim": 16, "ffn_embed_dim": 32, "attention_heads": 2}
    shared = {"arch": "roberta_large", "max_positions": 102, "token_dropout": True}
    alphabet = fm.Alphabet.from_architecture("roberta_large", "rna")
    model = fm.BioBertModel(Namespace(**sizes, **shared, emb_layer_norm_before=True), alphabet).eval()
    weights = {f"encoder.sentence_encoder.{name}": value for name, value in model.state_dict().items()}
    arguments = Namespace(**{f"encoder_{key}": value for key, value in sizes.items()}, **shared)
    torch.save({"args": arguments, "model": weights}, tmp_path / "renamed.pth")
    return model, alphabet


def test_a_random_checkpoint_of_rna_fm(rna_fm, tmp_path, write):
    model, alphabet = rna_fm
    output = model(alphabet.get_batch_converter()([("t", TRNA)])[2], [2], need_head_weights=True)
    check_against(tmp_path / "renamed.pth", output["representations"][2][0], output["attentions"][0, -1])
    for path, cause in ((tmp_path / "absent.pth", "no such file"), (write("text.pth", "text"), "not a checkpoint")):
        with pytest.raises(stemloop.InputError, match=cause):
            load_encoder(path)


def test_training_resumes_with_rna_fms_tied_weights(rna_fm, tmp_path):
    def trained(checkpoint, killed_at=None):
        encoder = load_encoder(tmp_path / "renamed.pth")
        assert encoder.network.lm_head.weight is encoder.network.embed_tokens.weight

        def loss(step=0):
            if step == killed_at:
                raise KeyboardInterrupt
            torch.manual_seed(step)
            return encoder(torch.tensor([[7, 0, 1, 2, 3, 8]]))[0][..., 0].square().mean()

        train(encoder, loss, Schedule(4, 0.01, validate_every=2), lambda: loss().item(), checkpoint=checkpoint)
        return torch.nn.utils.parameters_to_vector(encoder.parameters())

    checkpoint = Checkpoint(tmp_path / "run.checkpoint", "run")
    with pytest.raises(KeyboardInterrupt):
        trained(checkpoint, killed_at=3)
    assert torch.equal(trained(checkpoint, killed_at=1), trained(None))


def test_models_that_hold_rna_fm_are_saved_and_open_without_its_file(rna_fm, write, tmp_path):
    table = write("t.tsv", "sequence\tlabel\n" + "".join(f"{random_rna(30, k)}\t{'ab'[k % 2]}\n" for k in range(40)))
    task = {"kind": "sequence", "train": str(table), "encoder": "renamed.pth", "fine_tune": "full", "steps": 2}
    config = {
        "train": {"data": str(FAMILIES), "embedding": "renamed.pth", "steps": 2, "batch_bases": 200, "homology": False},
        "tasks": {"t": task | {"models": ["encoder"], "keep": "encoder", "structure": False}},
    }
    models = ["results/train/model.safetensors", "results/tasks/t/model.safetensors"]
    run_workflow(tmp_path, config, *models)
    (tmp_path / "renamed.pth").unlink()
    assert len(stemloop.fold(TRNA, model=tmp_path / models[0], samples=0)[0].structure) == len(TRNA)
    assert main(["predict", str(tmp_path / models[1]), str(table), "--out", str(tmp_path / "p.tsv")]) == 0
    assert len(rows(tmp_path / "p.tsv")) == 40


def test_the_overlap_ratio_equals_that_of_exact_density_estimates():
    rng, families = np.random.default_rng(0), np.repeat(["a", "b", "c", "", "d"], [60, 30, 9, 20, 1])
    features = rng.normal(size=(120, 8)) + 0.8 * rng.normal(size=(5, 8))[np.unique(families, return_inverse=True)[1]]
    same, other = zero_shot.family_pairs(families.tolist(), 0)
    assert (families[same[0]] == families[same[1]]).all() and (same[0] != same[1]).all()
    assert (families[other[0]] != families[other[1]]).all() and "" not in families[other]
    grid, densities = zero_shot.similarity_densities(features, (same, other))
    unit = features / np.linalg.norm(features, axis=1, keepdims=True)
    exact = np.array([stats.gaussian_kde((unit[a] * unit[b]).sum(axis=1))(grid[::3]) for a, b in (same, other)])
    assert zero_shot.overlap_ratio(densities) == pytest.approx(exact.min(0).sum() / exact.max(0).sum(), abs=0.005)


def test_the_threshold_search_equals_decoding_at_each():
    record, attention = stemloop.read(FAMILIES)[0], np.random.default_rng(0).random((200, 200)) ** 3
    bases, known = encode(record.sequence), pair_set(record.structure)
    attention = attention[: len(bases), : len(bases)] * (1 + (record.structure[:, None] == np.arange(len(bases)))) / 2
    curve = zero_shot.inf_by_threshold(attention, bases, record.structure)
    for k in (0, 150, 400):
        found = pair_set(zero_shot.attention_structure(attention, bases, zero_shot.THRESHOLDS[k]))
        assert curve[k] == pytest.approx(len(found & known) / (len(found) * len(known)) ** 0.5)


def test_the_command_writes_what_numpy_and_pandas_read(write, tmp_path):
    rnas = {"=a/../b": TRNA, "007": random_rna(600, 0)}
    source = write("r.fa", "".join(f">{name}\n{text}\n" for name, text in rnas.items()))
    out = tmp_path / "out"
    assert main(["embed", str(source), "--out", str(out), "--features", "bases", "matrix"]) == 0
    listed, bases, matrices = rows(out / "rnas.tsv"), np.load(out / "bases.npy"), np.load(out / "matrix.npz")
    table = pd.read_csv(out / "classification.tsv", sep="\t", index_col="id")
    for row, rna in enumerate(stemloop.embed(rnas, matrix=True)):
        assert bases[int(listed[row]["start"]) : int(listed[row]["stop"])] == pytest.approx(rna.bases, abs=1e-4)
        assert matrices[str(row)] == pytest.approx(rna.matrix, abs=1e-5)
        assert table.to_numpy()[row] == pytest.approx(rna.classification, abs=1e-4)
        assert np.load(out / "mean.npy")[row] == pytest.approx(rna.mean, abs=1e-4)
