"""What an encoder knows of families that it never saw, and of nRC's classes, through `stemloop embed`."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import normalize

import stemloop
from common import STEMLOOP, data_parser, measure, read_table, write_table
from stemloop.datasets.corpus import Corpus, corpus_writer
from stemloop.datasets.words import Joined, word_vectors
from stemloop.formats.alphabet import encode
from stemloop.language.pretraining import MaskedModel, recovery
from stemloop.language.zero_shot import THRESHOLDS, family_pairs, inf_by_threshold, overlap_ratio, similarity_densities
from stemloop.paths import BUNDLED_ENCODER

OF_A_FAMILY = 4


def mean_features(sequences, encoder, scratch, threads):
    write_table(scratch / "rnas.tsv", [{"id": str(k), "sequence": text} for k, text in enumerate(sequences)])
    options = ("--encoder", encoder, "--threads", threads, "--no-map", "--out", scratch / "embedded")
    measure(*STEMLOOP, "embed", scratch / "rnas.tsv", *options)
    return np.load(scratch / "embedded/mean.npy")


def same_family_share(features, families):
    """Of nearest neighbours, by cosine after centring."""
    unit = normalize(features - features.mean(axis=0))
    return np.mean(families[(unit @ unit.T - 9 * np.eye(len(unit))).argmax(axis=1)] == families)


def mean_inf(rnas, encoder):
    """At each threshold on the matrix feature."""
    embedded = zip(rnas, stemloop.embed(rnas, encoder=encoder, matrix=True), strict=True)
    return np.mean([inf_by_threshold(own.matrix, encode(rna.sequence), rna.structure) for rna, own in embedded], axis=0)


def figures(encoder, data, threads, one_in=1):
    """With `one_in`, the larger sets are thinned."""
    new, members = stemloop.read(data / "structure/bprna_new.tsv.gz"), defaultdict(list)
    for number, rna in enumerate(new):
        members[rna.family].append(number)
    rng, families = np.random.default_rng(0), np.array([rna.family for rna in new])
    fours = np.concatenate([rng.permutation(own)[:OF_A_FAMILY] for own in members.values() if len(own) >= OF_A_FAMILY])
    used = np.union1d(fours, np.arange(0, len(new), one_in))
    train, test = (
        read_table(data / f"function/nrc_{part}.tsv.gz", "sequence", "label")[::one_in] for part in ("train", "test")
    )
    with tempfile.TemporaryDirectory() as scratch:
        sequences = [*(new[k].sequence for k in used), *(row["sequence"] for row in train + test)]
        features = mean_features(sequences, encoder, Path(scratch), threads)
        with corpus_writer(Path(scratch, "corpus")) as add:
            for rna in new[::one_in]:
                add(rna)
        recovered = {
            row["bases"]: row["recovered"]
            for row in recovery(MaskedModel.load(encoder), Corpus(Path(scratch, "corpus")))
        }
    of_new, of_train, of_test = np.split(features, [len(used), len(used) + len(train)])
    thinned = used % one_in == 0
    words = word_vectors(Joined.of([encode(new[k].sequence) for k in fours]), tuple(range(6))).toarray()
    threshold = mean_inf(stemloop.read(data / "structure/bprna_vl0.tsv.gz")[:: 4 * one_in], encoder).argmax()
    head = GridSearchCV(LogisticRegression(max_iter=500), {"C": [10, 100, 1000]}, cv=3).fit(
        normalize(of_train), [row["label"] for row in train]
    )
    return {
        "nearest is of the family": same_family_share(of_new[np.searchsorted(used, fours)], families[fours]),
        "the same by 6-mers": same_family_share(words, families[fours]),
        "overlap ratio": overlap_ratio(
            similarity_densities(of_new[thinned], family_pairs(families[used[thinned]].tolist(), 0))[1]
        ),
        **recovered,
        "matrix INF": mean_inf(new[::one_in], encoder)[threshold],
        "at the threshold": THRESHOLDS[threshold],
        "nRC macro-F1": f1_score([row["label"] for row in test], head.predict(normalize(of_test)), average="macro"),
    }


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--encoder", type=Path, default=BUNDLED_ENCODER)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    for name, value in figures(arguments.encoder, arguments.data, arguments.threads).items():
        print(f"{name}: {value:.3f}")
