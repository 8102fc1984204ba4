"""Fitting every model to a task, and keeping the one that wins on validation data."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stemloop.datasets.words import Joined
from stemloop.formats.alphabet import encode
from stemloop.formats.records import Record
from stemloop.models.checkpoints import Checkpoint
from stemloop.predictors.loading import load_model
from stemloop.runtime.errors import InputError
from stemloop.tasks.blend import fit_blend
from stemloop.tasks.coding import codon_pair_scores
from stemloop.tasks.features import suitable_blocks
from stemloop.tasks.inputs import Reading, Rnas
from stemloop.tasks.linear import fit_constant, fit_linear
from stemloop.tasks.member import Fitted, Labelled, Splits
from stemloop.tasks.model import KEPT, TaskModel
from stemloop.tasks.neighbours import fit_neighbours
from stemloop.tasks.network import fit_network
from stemloop.tasks.problem import Problem
from stemloop.tasks.scoring import metrics
from stemloop.tasks.settings import ModelSettings
from stemloop.tasks.trees import fit_trees

log = logging.getLogger(__name__)

BASELINES = ("majority", "length_gc", "kmers")
_LONGEST_FOLDED = 300  # median length up to which structure is used by default
_LONGEST_ALIGNED = 500  # median length up to which `neighbours` is tried


def _splits(problem: Problem, rnas: Sequence[Rnas], records: Sequence[Sequence[Record]]) -> Splits:
    targets = [problem.targets(group) for group in records]
    train, valid, everything = (
        Labelled(own, values, problem.weights(values))
        for own, values in zip([*rnas, rnas[0] + rnas[1]], [*targets, np.concatenate(targets)], strict=True)
    )
    return Splits(train, valid.thinned(), valid, everything)


def _candidate_models(
    problem: Problem,
    splits: Splits,
    options: ModelSettings,
    with_structure: bool,
    checkpoint: Callable[[str], Checkpoint],
) -> dict[str, Callable[[], Fitted]]:
    rnas = splits.train.rnas
    seed = options.seed
    blocks = suitable_blocks(rnas, with_structure)
    summary = ["placed_bases"] if rnas.by_site else ["length_gc", "frame_sizes", "short_kmers"]
    known: dict[str, Callable[..., Fitted]] = {
        "majority": fit_constant,
        "length_gc": partial(fit_trees, whole=["length_gc"], selected=[], seed=seed),
        "kmers": partial(fit_linear, blocks=["short_kmers", "placed_bases"] if rnas.by_site else ["kmers"]),
        "motifs": partial(fit_linear, blocks=blocks),
        "trees": partial(fit_trees, whole=summary, selected=blocks, seed=seed),
        "neighbours": fit_neighbours,
        "encoder": partial(fit_network, options=options, checkpoint=checkpoint),
    }
    if rnas.by_site or np.median(rnas.lengths) > _LONGEST_ALIGNED:
        if options.keep == "neighbours":
            raise InputError(f"neighbours serves only whole RNAs of up to about {_LONGEST_ALIGNED} nt")
        del known["neighbours"]
    wanted = {*BASELINES, *(options.models if options.keep == "best" else [options.keep])}
    return {name: partial(fit, problem, splits) for name, fit in known.items() if name in wanted}


def fit_task(
    problem: Problem,
    train: Sequence[Record],
    valid: Sequence[Record],
    options: ModelSettings,
    threads: int,
    checkpoint: Callable[[str], Checkpoint],
    loop_model_file: Path,
) -> tuple[TaskModel, list[dict[str, Any]]]:
    """The model, and a row of validation figures for each candidate."""
    is_short = bool(np.median([len(record.sequence) for record in train]) <= _LONGEST_FOLDED)
    with_structure = is_short if options.structure is None else options.structure
    loop_model = load_model(loop_model_file) if with_structure else None
    codon_pairs = codon_pair_scores(Joined.of([encode(record.sequence) for record in train]))
    reading = Reading(problem.kind == "site", loop_model, codon_pairs)
    rnas = [Rnas.of([record.sequence for record in group], reading, threads) for group in (train, valid)]
    splits = _splits(problem, rnas, (train, valid))
    fitted = {}
    for name, fit in _candidate_models(problem, splits, options, with_structure, checkpoint).items():
        fitted[name] = fit()
        log.info("%s: validation loss %.4f", name, splits.valid.mean_loss(problem, fitted[name].validation_scores))

    entries = {name: [name] for name in fitted} | {"blend": [name for name in fitted if name != "majority"]}
    blends = {}
    rows = list[dict[str, Any]]()
    for entry, names in entries.items():
        blends[entry], scores = fit_blend(
            problem, {name: fitted[name].validation_scores for name in names}, splits.valid
        )
        figures = metrics(problem, splits.valid.targets, scores, blends[entry].predictions(scores))
        rows.append({"set": "validation", "model": entry, "loss": splits.valid.mean_loss(problem, scores), **figures})
    winner = min(rows, key=lambda row: row["loss"])["model"] if options.keep == "best" else options.keep
    kept = {KEPT: blends[winner]} | {name: blends[name] for name in BASELINES}
    members = {name: own.finish() for name, own in fitted.items() if any(name in b.weights for b in kept.values())}
    return TaskModel(problem, members, kept, reading), rows
