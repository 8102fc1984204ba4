"""The network that weighs what a member's relatives say, and its file. It is a small TVAE with features of its own."""

from functools import cache
from pathlib import Path

from stemloop.comparative.candidates import BASE_FEATURES, PAIR_FEATURES, SET_FEATURES
from stemloop.formats.model_file import CONSENSUS_FORMAT, read_model
from stemloop.models.scorer import Scorer
from stemloop.models.settings import Architecture

FEATURES = BASE_FEATURES, PAIR_FEATURES, SET_FEATURES + 1  # the last is the style


@cache
def load_network(path: Path) -> Scorer:
    description, weights = read_model(path, CONSENSUS_FORMAT)
    return Scorer(Architecture(**description["architecture"]), FEATURES, weights)
