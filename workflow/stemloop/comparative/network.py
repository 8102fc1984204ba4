"""The network that weighs what a member's relatives say, and its file. It is a small TVAE with features of its own."""

from dataclasses import asdict
from functools import cache
from pathlib import Path

from stemloop.comparative.candidates import BASE_FEATURES, PAIR_FEATURES, SET_FEATURES
from stemloop.formats.model_file import CONSENSUS_FORMAT, read_model, write_model
from stemloop.models.devices import load_weights, weights_of
from stemloop.models.settings import Architecture
from stemloop.models.training import use_one_thread
from stemloop.models.tvae import Tvae


def new_network(architecture: Architecture) -> Tvae:
    return Tvae(architecture, BASE_FEATURES, PAIR_FEATURES, SET_FEATURES + 1)  # the last is the style


def save_network(network: Tvae, path: Path) -> None:
    write_model(path, CONSENSUS_FORMAT, {"architecture": asdict(network.architecture)}, weights_of(network))


@cache
def load_network(path: Path) -> Tvae:
    use_one_thread()
    description, weights = read_model(path, CONSENSUS_FORMAT)
    network = new_network(Architecture(**description["architecture"]))
    load_weights(network, weights)
    return network
