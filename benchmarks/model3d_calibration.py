"""Fit what `model3d` expects of a template, and of a model. No test chain, and none from 2021 on, takes part.

`templates` prints QUALITY_WEIGHTS for tertiary/templates.py, from the training chains. `models` prints TM_WEIGHTS for
tertiary/confidence.py, from the validation chains, each modelled with close relatives, with distant ones and with none.
"""

from pathlib import Path

from common import held_out_parser
from stemloop.runtime.parallel import set_up_process

set_up_process()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from rapidfuzz.distance import Levenshtein  # noqa: E402
from scipy.optimize import least_squares  # noqa: E402
from scipy.special import expit  # noqa: E402

from solved_chains import solved_chains  # noqa: E402
from stemloop.formats.coordinates import C1S, read_chains  # noqa: E402
from stemloop.formats.records import Record  # noqa: E402
from stemloop.jobs.model3d.pairings import predicted_pairings  # noqa: E402
from stemloop.models.training import use_one_thread  # noqa: E402
from stemloop.paths import BUNDLED_NETWORKS  # noqa: E402
from stemloop.predictors.loading import load_family_models  # noqa: E402
from stemloop.tertiary.assembly import coarse_models  # noqa: E402
from stemloop.tertiary.comparison import tm_score  # noqa: E402
from stemloop.tertiary.confidence import tm_features  # noqa: E402
from stemloop.tertiary.library import Template  # noqa: E402
from stemloop.tertiary.modelling import Solved, distributions_of, gather_evidence  # noqa: E402
from stemloop.tertiary.predictor import GeometryModel  # noqa: E402
from stemloop.tertiary.templates import candidates  # noqa: E402

TPP_RIBOSWITCH, TRNA_PHE = "RF00059", "1EVV_A"  # are tests

parser = held_out_parser(__doc__)
parser.add_argument("what", choices=["templates", "models"])
parser.add_argument("--chains", type=Path, default=Path("results/geometry"), help="from prepare_geometry.py")
parser.add_argument("--network", type=Path, default=BUNDLED_NETWORKS["geometry"])
arguments = parser.parse_args()
use_one_thread()
index = solved_chains(arguments.data).query("may_train").set_index("id")
index["template"] = [*map(Template.of, index["chain"])]
families = load_family_models(arguments.model)


def queries(name, most_of_family):
    """Each chain's row and predicted pairs, one chain of a PDB entry."""
    rows = index.loc[[chain.id for chain in read_chains([arguments.chains / f"{name}.npz"])]].drop_duplicates("pdb_id")
    rows = rows[rows["length"].between(30, 300) & (rows["rfam"] != TPP_RIBOSWITCH) & (rows.index != TRNA_PHE)]
    rows = rows[(rows["rfam"] == "") | (rows.groupby("rfam").cumcount() < most_of_family)]
    records = [Record(chain.id, chain.sequence) for chain in rows["chain"]]
    return zip(rows.itertuples(), predicted_pairings(records, arguments.model, 1), strict=True)


def of_templates():
    for row, pairing in queries("train", 8):
        found = candidates(pairing, [*index["template"][index["pdb_id"] != row.pdb_id]], families)
        ranked = sorted(found, key=lambda own: -own.features[2])  # by alignment score
        for own in ranked[:8] + ranked[8::6]:
            score = tm_score(own.match.coordinates[:, C1S], row.chain.coordinates[own.match.places, C1S])
            yield row.Index, "candidates", own.features, score, min(len(own.match.places), 100) / 60


def of_models():
    network = GeometryModel.load(arguments.network)
    for row, pairing in queries("valid", 3):
        others = index[index["pdb_id"] != row.pdb_id]
        alike = np.array([Levenshtein.normalized_similarity(row.sequence, own) for own in others["sequence"]])
        is_stranger = (alike < 0.62) & ((others["rfam"] != row.rfam) | (row.rfam == ""))
        for name, kept in (("other entries", alike <= 1), ("under 80%", alike < 0.8), ("no relatives", is_stranger)):
            evidence = gather_evidence(pairing, False, Solved.of([*others["template"][kept]], families))
            predicted = distributions_of(evidence, network)
            places = coarse_models(evidence.pairing, predicted, evidence.templates, 2, 0)[0][:, C1S]
            score = tm_score(places, row.chain.coordinates[:, C1S])
            yield row.Index, name, tm_features(places, predicted, evidence.chosen), score, 1


def fitted(rows):
    features, scores, weights = np.stack(rows["features"]), rows["tm_score"], np.sqrt(rows["weight"])
    start = np.zeros(features.shape[1])
    return least_squares(lambda own: np.append((expit(features @ own) - scores) * weights, 0.03 * own), start).x


found = of_templates() if arguments.what == "templates" else of_models()
table = pd.DataFrame(found, columns=["id", "library", "features", "tm_score", "weight"])
print("Weights:", fitted(table).round(2).tolist())
folds = table.groupby("id").ngroup() % 5
for fold in range(5):
    table.loc[folds == fold, "expected"] = expit(
        np.stack(table["features"][folds == fold]) @ fitted(table[folds != fold])
    )
print("In five-fold cross-validation:")
for name, rows in [*table.groupby("library"), ("all", table)]:
    spearman, error = rows["expected"].corr(rows["tm_score"], "spearman"), (rows["expected"] - rows["tm_score"]).abs()
    print(f"{name}: {len(rows)} at {rows['tm_score'].mean():.3f}, Spearman {spearman:.2f}, error {error.mean():.3f}")
