"""`train`, as the runtime sees it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from stemloop.formats.tables import read_result_rows
from stemloop.jobs.train.files import MAIN, PRUNED, STUDENT, TABLES, model_path
from stemloop.jobs.train.options import ExampleOptions, FitOptions, TrainOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job, counted, short_digest
from stemloop.runtime.options import part
from stemloop.runtime.sources import Source, model_file

_RATE = 0.008
_FINE_TUNING_RATE = 0.001
_FEWEST_STUDENT_STEPS = 2000


def _word(value: object) -> str:
    """A setting as part of a file's name."""
    return re.sub(r"[^\w.-]", "-", Path(str(value)).name.lower().removesuffix(".safetensors"))


def _student(options: TrainOptions) -> FitOptions:
    """It starts from nothing, even where the main model is fine-tuned."""
    steps = max(options.steps, _FEWEST_STUDENT_STEPS) if options.start_from else options.steps
    return replace(
        part(FitOptions, options),
        encoder_layers=options.student_layers,
        width=options.student_width,
        pair_width=options.student_width // 2,
        heads=2,
        decoder_layers=1,
        decoder_width=options.student_width,
        embedding="one-hot",
        learning_rate=_RATE if options.start_from else options.learning_rate,
        steps=options.student_steps or steps,
    )


def _variants(options: TrainOptions) -> dict[str, FitOptions]:
    variants = {MAIN: part(FitOptions, options)}
    for ablation in options.ablations:
        changes = {key: value for key, value in vars(ablation).items() if value is not None}
        if options.start_from and changes.keys() & {"homology", "loop_model"}:
            raise InputError("train.ablations: homology and loop_model cannot change in a model that has start_from")
        name = "_".join(f"{key}-{_word(value)}" for key, value in changes.items()) or MAIN
        variant = replace(variants[MAIN], **changes)
        if variants.setdefault(name, variant) != variant:
            raise InputError(f"train.ablations: two would be named {name}; rename one's embedding")
    if options.compress:
        variants[STUDENT] = _student(options)
    for variant in variants.values():
        decoder_heads = max(variant.heads * variant.decoder_width // variant.width, 1)
        if variant.width % variant.heads or variant.decoder_width % decoder_heads:
            raise InputError("train: heads must divide the widths")
    return variants


def _examples_name(options: ExampleOptions) -> str:
    """Variants that differ only in training share their examples."""
    return short_digest(f"{options.homology} {options.loop_model}")


class TrainJob(Job[TrainOptions]):
    """Its variants are the models to fit: the main one, its ablations, and a student."""

    options_type = TrainOptions
    products: ClassVar = {"model": [model_path(MAIN)], "predictions": [model_path(MAIN)]}
    main_inputs = ("data",)

    def __init__(self, options: TrainOptions, folders: Folders) -> None:
        super().__init__(options, folders)
        self.variants = _variants(options)
        self.models = [*self.variants, *[PRUNED] * options.compress]
        self.example_sets = {_examples_name(own): part(ExampleOptions, own) for own in self.variants.values()}

    @staticmethod
    def complete(section: dict[str, Any]) -> None:
        if section["data"] == ["curate"]:
            section["valid"] = section["valid"] or ["curate"]
        section["learning_rate"] = section["learning_rate"] or (_FINE_TUNING_RATE if section["start_from"] else _RATE)

    def prepared(self, model: str) -> Path:
        return self.folders.work / "examples" / f"{_examples_name(self.variants.get(model, self.options))}.pickle"

    def starting_model(self) -> Source:
        options = self.options
        return model_file(options.start_from) if options.start_from else model_file(options.loop_parameters, "loop")

    def finding(self) -> str:
        main = next(read_result_rows(TABLES.models))
        return f"Trained on {counted(int(main['trained_on']))}, to an F1 of {float(main['f1']):.3f} on validation data"


JOB = TrainJob
