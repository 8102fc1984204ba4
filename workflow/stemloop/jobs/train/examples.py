"""`train`, first step: from known structures to examples and profiles."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from stemloop.datasets.holdout import hold_out
from stemloop.formats.reader import read_structures
from stemloop.formats.records import Record
from stemloop.jobs.train.options import ExampleOptions
from stemloop.paths import BUNDLED_MODELS, TURNER_MODEL
from stemloop.predictors.homology.estimation import build_library
from stemloop.predictors.homology.library import EMPTY, ProfileLibrary
from stemloop.predictors.homology.relatives import assign_families, find_relatives
from stemloop.predictors.loading import load_model, load_tvae
from stemloop.predictors.tvae.evidence import Evidence
from stemloop.predictors.tvae.examples import Example, as_example, training_examples
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import batches, ordered_map
from stemloop.runtime.stored import store


@dataclass(frozen=True)
class Prepared:
    examples: list[Example]
    valid: list[list[Example]]
    evidence: Evidence  # with the profiles of all the data, which validation did not see
    counts: dict[str, int]


def _starting_evidence(options: ExampleOptions) -> Evidence:
    if options.start_from:
        return load_tvae(options.start_from).evidence
    loop_model = load_model(Path(options.loop_parameters or BUNDLED_MODELS["loop"])) if options.loop_model else None
    if loop_model and loop_model.method != "loop":
        raise InputError(f"train.loop_parameters: {options.loop_parameters} is no loop model")
    turner = load_model(TURNER_MODEL) if loop_model else None
    return Evidence(loop_model, EMPTY, take_all=options.candidates == "all" or loop_model is None, turner=turner)


def _examples_of(evidence: Evidence, records: list[Record]) -> list[Example]:
    return [as_example(record, evidence) for record in records]


def prepare_examples(prepared: Path, options: ExampleOptions, threads: int) -> None:
    read = [
        [read_structures([Path(source)]) for source in group]
        for group in (options.data, options.valid, options.profile_data)
    ]
    sets, valid, extra = (
        [[rna for rna in rnas if len(rna.sequence) <= options.max_length] for rnas in group] for group in read
    )
    too_long = sum(len(rnas) for group in read for rnas in group) - sum(map(len, sets + valid + extra))
    weights_of_sets = options.weights or [1.0] * len(sets)
    if len(weights_of_sets) != len(sets):
        raise InputError(f"train.weights has {len(weights_of_sets)} values for {len(sets)} entries of data")
    if not valid:
        sets, held = hold_out(sets, options.seed)
        valid, extra = [held], [*extra, held]
    if not any(sets) or not all(valid):
        raise InputError("train: the training data or a validation set has no RNA within max_length")

    records = [replace(rna) for rnas in sets + extra for rna in rnas]
    weights = np.repeat([*weights_of_sets, *[0.0] * len(extra)], [len(rnas) for rnas in sets + extra])
    relatives = find_relatives(records, threads)
    for record, family in zip(records, assign_families(records, relatives), strict=True):
        record.family = family
    start, homology = _starting_evidence(options), options.homology

    def with_profiles(allowed: np.ndarray) -> Evidence:
        return replace(
            start, library=ProfileLibrary.join([start.library, build_library(records, relatives, allowed & homology)])
        )

    examples = training_examples(records, relatives, weights, start, homology, options.seed, threads)
    of_training = partial(_examples_of, with_profiles(weights > 0))
    validation = [
        [
            example
            for part in ordered_map(of_training, list(batches(rnas, lambda _: 1, 200)), threads)
            for example in part
        ]
        for rnas in valid
    ]
    counts = {"trained_on": int((weights > 0).sum()), "validated_on": sum(map(len, valid)), "too_long": too_long}
    store(Prepared(examples, validation, with_profiles(weights >= 0), counts), prepared)
