"""`fit_geometry`: from solved structures to the network that `model3d` uses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from stemloop.datasets.similarity import similar_pairs
from stemloop.datasets.splits import split_rnas
from stemloop.formats.alphabet import encode
from stemloop.formats.coordinates import Chain, read_chains
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.frames import write_frame
from stemloop.formats.records import Record
from stemloop.jobs.fit_geometry.files import FitGeometryTables
from stemloop.jobs.fit_geometry.options import FitGeometryOptions
from stemloop.jobs.model3d.pairings import predicted_pairings
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.encoders import load_encoder
from stemloop.models.training import process_rank
from stemloop.runtime.errors import InputError
from stemloop.runtime.launch import launch, resumable
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore, store
from stemloop.tertiary.geometry import binned_geometry
from stemloop.tertiary.nucleotides import base_pairs
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.predictor import GeometryModel
from stemloop.tertiary.training import SolvedChain, fit_geometry

_LEAST_PAIRED = 0.3  # a strand that pairs with another chain shows nothing of how RNA folds alone
_LONGEST = 600  # bases
_FULL_LENGTH = 150  # bases, from which a chain has its full weight
_RELATED = 0.72  # identity from which two chains stay on one side of the split
_VALID_SHARE = 0.12


class PreparedChains(NamedTuple):
    train: list[SolvedChain]
    valid: list[SolvedChain]
    left_out: int


def _true_pairing(chain: Chain) -> Pairing:
    bases = encode(chain.sequence)
    return Pairing.certain(bases, base_pairs(bases, chain.coordinates))


def is_usable(chain: Chain) -> bool:
    return len(chain.sequence) <= _LONGEST and np.mean(_true_pairing(chain).structure != UNPAIRED) >= _LEAST_PAIRED


def _whole_clusters(count: int, links: NDArray, seed: int) -> NDArray[np.bool_]:
    """Which chains validate, where the user names none."""
    shares, rng = (1 - _VALID_SHARE, _VALID_SHARE, 0), np.random.default_rng(seed)
    is_valid = split_rnas([""] * count, links, "cluster", shares, rng)[0] > 0 if count else np.zeros(0, bool)
    if count > 1 and not is_valid.any():
        is_valid[-1] = True
    return is_valid


def usable_chains(data: Sequence[str], valid: Sequence[str], seed: int) -> tuple[list[Chain], NDArray, NDArray, int]:
    """The chains, how often to draw each, which ones validate, and how many were left out."""
    found = [read_chains(map(Path, paths)) for paths in (data, valid)]
    training, validating = ([*filter(is_usable, own)] for own in found)
    chains = training + validating
    links = similar_pairs([chain.sequence for chain in chains], _RELATED, 1)
    is_valid = np.arange(len(chains)) >= len(training) if valid else _whole_clusters(len(chains), links, seed)
    if is_valid.all() or not is_valid.any():
        raise InputError(
            f"fit_geometry needs two chains that fold on themselves, of at most {_LONGEST} nt: to train and to validate"
        )
    # A chain with many relatives is drawn less often, and a short one has less to teach.
    lengths = np.array([min(len(chain.sequence), _FULL_LENGTH) for chain in chains])
    weights = (1 + np.bincount(links.ravel(), minlength=len(chains))) ** -0.6 * np.sqrt(lengths)
    return chains, weights, is_valid, sum(map(len, found)) - len(chains)


def prepare(
    prepared: Path,
    data: Sequence[str],
    seed: int,
    threads: int,
    valid: Sequence[str] = (),
    fold_model: str | None = None,
) -> None:
    chains, weights, is_valid, left_out = usable_chains(data, valid, seed)
    predicted = predicted_pairings([Record(chain.id, chain.sequence) for chain in chains], fold_model, threads)
    sets: tuple[list[SolvedChain], list[SolvedChain]] = ([], [])
    for chain, pairing, weight, held in zip(chains, predicted, weights, is_valid.tolist(), strict=True):
        geometry = binned_geometry(pairing.bases, chain.coordinates)
        sets[held].append(SolvedChain((_true_pairing(chain), pairing), *geometry, weight))
    store(PreparedChains(*sets, left_out), prepared)


def fit_in_process(
    options: FitGeometryOptions,
    checkpoint: Checkpoint,
    prepared: Path,
    model: Path,
    tables: FitGeometryTables,
    record: Path,
    device: torch.device,
) -> None:
    chains, valid, left_out = restore(prepared, PreparedChains)
    encoder = None if options.encoder == "none" else load_encoder(options.encoder)
    torch.manual_seed(options.seed)
    trained = GeometryModel.new({"width": options.width, "blocks": options.blocks}, encoder).to(device)
    history = fit_geometry(trained, chains, valid, options, checkpoint)
    if process_rank() == 0:
        counts = {"trained_on": len(chains), "validated_on": len(valid), "left_out": left_out}
        replace(trained, notes=counts).save(model)
        write_frame(pd.DataFrame(history, columns=["step", "training", "validation"]), tables.curves)
        write_run_record(record, "fit_geometry", options, ("numpy", "torch", "gemmi"), counts=counts)


def fit(
    prepared: Path,
    model: Path,
    tables: FitGeometryTables,
    record: Path,
    checkpoint: Path,
    options: FitGeometryOptions,
    code: str,
) -> None:
    with resumable(checkpoint, options, code, [prepared, Path(options.encoder)]) as saved:
        launch(partial(fit_in_process, options, saved, prepared, model, tables, record), options, saved)
