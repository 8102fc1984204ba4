"""A file of each released format version must open whole, and give what its release computed from it.

`stored/expected.json` holds what the functions in `READINGS` returned under release 0.1.0, which wrote the files from
the example and from random weights. Add files for a new version; never write the old ones or their values again.
"""

import json

import numpy as np
import pytest
import torch

import stemloop
from helpers import CLOVERLEAF, REPOSITORY, TRNA
from stemloop.comparative.network import load_network
from stemloop.formats.alphabet import encode
from stemloop.formats.coordinates import read_chains
from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.model_file import VERSIONS
from stemloop.models.encoders import load_encoder
from stemloop.models.encoding import encode_rnas
from stemloop.predictors.base import Query
from stemloop.predictors.loading import load_model, load_tvae
from stemloop.tasks.inputs import Rnas
from stemloop.tasks.model import TaskModel
from stemloop.tertiary.library import read_library
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.predictor import GeometryModel

STORED = REPOSITORY / "tests/stored"
HAIRPIN, HAIRPIN_STRUCTURE = "GGCGCUUCGGCGCCAUUUUU", "(((((....)))))......"


def weight_norms(network):
    return [weight.norm().item() for _, weight in sorted(network.named_parameters())]


def unpaired(model, query):
    return model.predict(query, 0, 0).pairs.unpaired


def read_loop(path):
    model = load_model(path)
    return {
        "scores": [model.scores.size, model.scores @ np.cos(np.arange(model.scores.size))],
        "probing": np.exp(model.probing(np.array([0, 0.3, 2]))),
        "decoder": [model.decoder.name, model.decoder.gamma],
        "unpaired": unpaired(model, Query(HAIRPIN)),
    }


def read_tvae(path):
    model = load_tvae(path)
    library = model.evidence.library
    return {
        "weights": weight_norms(model.network),
        "families": library.families,
        "profiles": [array.sum() for _, array in sorted(library.arrays().items())],
        "calibration": [model.calibration.loop_share, model.calibration.knot_trust],
        "unpaired": unpaired(model, Query(HAIRPIN)),
    }


def read_encoder(path):
    encoder = load_encoder(path)
    (encoded,) = encode_rnas(encoder, [encode(HAIRPIN)])
    return {"weights": weight_norms(encoder), "whole": encoded.classification, "bases": encoded.bases[::7]}


def read_task(path):
    model = TaskModel.load(path, "cpu")
    terminators = stemloop.read(REPOSITORY / "resources/example/terminators.tsv")
    sequences = [TRNA, HAIRPIN, *(record.sequence for record in terminators[-6:])]
    rnas = Rnas.of(sequences, model.reading, 1)
    return {
        "classes": model.problem.classes,
        **{f"member {name}": member.scores(rnas) for name, member in model.members.items()},
        **{f"blend {name}": scores for name, scores in model.scores(sequences, [*model.blends], 1).items()},
    }


def read_geometry(path):
    model = GeometryModel.load(path)
    distances, cosines = model.predict(Pairing.certain(encode(HAIRPIN), parse_structure(HAIRPIN_STRUCTURE)))
    return {
        "weights": weight_norms(model.network) + weight_norms(model.encoder),
        "distances": distances[2, 11, 0],
        "cosines": cosines[2, 11, 0],
    }


def read_table(path):
    records = stemloop.read(path)
    return {
        **{key: [getattr(record, key) for record in records] for key in ("id", "sequence", "family", "style")},
        "partners": [" ".join(map(str, record.structure)) for record in records],
    }


READINGS = {
    "loop-1.safetensors": read_loop,
    "tvae-2.safetensors": read_tvae,
    "encoder-1.safetensors": read_encoder,
    "task-1.safetensors": read_task,
    "geometry-1.safetensors": read_geometry,
    "fold-structures-1.tsv": read_table,
    "curate-test-1.tsv.gz": read_table,
    "annotate-structures-1.tsv.gz": read_table,
}


@torch.no_grad()
def values_of(name):
    return {key: np.asarray(value, object).ravel().tolist() for key, value in READINGS[name](STORED / name).items()}


@pytest.mark.parametrize("name", READINGS)
def test_a_released_file_gives_what_its_release_computed(name):
    expected = json.loads((STORED / "expected.json").read_text())[name]
    found = values_of(name)
    assert found.keys() == expected.keys()
    for key, values in expected.items():
        close = [pytest.approx(value, rel=1e-4, abs=1e-5) if isinstance(value, float) else value for value in values]
        assert found[key] == close, key


def test_a_tvae_of_format_1_opens_whole():
    """The sums are those of the release that wrote the file."""
    path = STORED / "tvae-1.safetensors"
    model = load_tvae(path)
    assert (len(model.evidence.library.families), model.evidence.library.emission.sum()) == (107, -90793)
    assert torch.nn.utils.parameters_to_vector(model.network.parameters()).sum().item() == pytest.approx(
        14.0675, abs=1e-3
    )
    assert (model.calibration.loop_share, model.calibration.knot_trust) == (0.4, 0)
    assert stemloop.fold(TRNA, model=path)[0].structure == CLOVERLEAF


def test_a_tvae_of_format_3_keeps_its_families():
    """It is the one of format 2, with a made-up family from `library`."""
    (folded,) = stemloop.fold("A" * 30 + HAIRPIN * 2 + "C" * 30, model=STORED / "tvae-3.safetensors")
    (hit,) = folded.families
    assert (hit.family, hit.start, hit.stop) == (("X1", "twins", "Two hairpins", "CL1", 0), 30, 70)


def test_a_loop_model_of_format_2_keeps_its_dms_curves():
    model = load_model(STORED / "loop-2.safetensors")
    assert model.probing_scores(Query("ACGU", np.ones(4), probe="dms")) == pytest.approx([-1, -2, -3, -4])


def test_a_tvae_of_format_4_keeps_its_turner_model_and_its_knots():
    model = load_tvae(STORED / "tvae-4.safetensors")
    pairs = model.predict(Query(HAIRPIN), 0, 0).pairs
    found = [model.evidence.turner.scores.sum(), pairs.p.sum(), pairs.p @ pairs.crossing]
    assert found == pytest.approx([24690.0, 5.7488, 2.8917], rel=1e-3)


def test_an_encoder_of_format_2_keeps_its_loop_model_and_its_widening():
    (encoded,) = encode_rnas(encoder := load_encoder(STORED / "encoder-2.safetensors"), [encode(HAIRPIN)])
    found = [encoder.loop_weights.sum().item(), *encoded.bases.mean(dim=0)[:2].tolist()]
    assert found == pytest.approx([37122.0, -0.0804288, -0.0527989], rel=1e-4)


def test_a_consensus_network_of_format_1_opens_whole():
    assert sum(weight_norms(load_network(STORED / "consensus-1.safetensors").module)) == pytest.approx(
        155.303, rel=1e-4
    )


def test_a_template_library_of_format_1_opens_whole():
    (template,), (chain,) = read_library(STORED / "template-1.safetensors"), read_chains([STORED / "hairpin.pdb"])
    assert (template.id, template.released, template.structure[0]) == ("hairpin_A", "2001-02-03", 23)
    assert template.bases.tolist() == encode(chain.sequence).tolist()
    centred = chain.coordinates - np.nanmean(chain.coordinates, axis=(0, 1))
    assert template.coordinates == pytest.approx(centred, abs=0.011, nan_ok=True)


def test_every_version_of_every_model_has_a_stored_file():
    wanted = {f"{kind.split()[1]}-{version}" for kind, latest in VERSIONS.items() for version in range(1, latest + 1)}
    assert {path.stem for path in STORED.glob("*.safetensors")} == wanted
