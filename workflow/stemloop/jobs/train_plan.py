"""The models that a `train` section asks for: its own, its ablations, and a student."""

import re
from pathlib import PurePath

from stemloop.config import Config
from stemloop.errors import InputError
from stemloop.plan import short_digest

MAIN, STUDENT = "model", "student"
_RATE, _FINE_TUNING_RATE = 0.008, 0.001
_FEWEST_STUDENT_STEPS = 2000
_EXAMPLE_KEYS = (
    "data",
    "weights",
    "valid",
    "profile_data",
    "max_length",
    "start_from",
    "loop_parameters",
    "loop_model",
    "homology",
    "candidates",
    "seed",
)
_NOT_FOR_FITTING = ("ablations", "compress", "student_layers", "student_width", "student_steps", "prune")


def _word(value: object) -> str:
    """A setting as part of a file's name."""
    return re.sub(r"[^\w.-]", "-", PurePath(str(value)).name.lower().removesuffix(".safetensors"))


class TrainPlan:
    def __init__(self, options: Config) -> None:
        options = options | {
            "learning_rate": options["learning_rate"] or (_FINE_TUNING_RATE if options["start_from"] else _RATE)
        }
        self.variants = {MAIN: options}
        for ablation in options["ablations"]:
            changes = {key: value for key, value in ablation.items() if value is not None}
            if options["start_from"] and changes.keys() & {"homology", "loop_model"}:
                raise InputError(
                    "train.ablations: homology and loop_model cannot change in a model that has start_from"
                )
            name = "_".join(f"{key}-{_word(value)}" for key, value in changes.items()) or MAIN
            if self.variants.setdefault(name, options | changes) != options | changes:
                raise InputError(f"train.ablations: two would be named {name}; rename one's embedding")
        if options["compress"]:
            width = options["student_width"]
            sizes = {"encoder_layers": options["student_layers"], "width": width, "pair_width": width // 2, "heads": 2}
            self.variants[STUDENT] = (
                options | sizes | {"decoder_layers": 1, "decoder_width": width, "embedding": "one-hot"}
            )
            if options["start_from"]:  # a student starts from nothing all the same
                self.variants[STUDENT] |= {
                    "learning_rate": _RATE,
                    "steps": max(options["steps"], _FEWEST_STUDENT_STEPS),
                }
            self.variants[STUDENT]["steps"] = options["student_steps"] or self.variants[STUDENT]["steps"]
        for variant in self.variants.values():
            heads_of_decoder = max(variant["heads"] * variant["decoder_width"] // variant["width"], 1)
            if variant["width"] % variant["heads"] or variant["decoder_width"] % heads_of_decoder:
                raise InputError("train: heads must divide the widths")
        # Variants that differ only in training share their examples.
        self.example_sets = {self.examples_name(name): self._example_options(name) for name in self.variants}

    def _example_options(self, name: str) -> Config:
        return {key: self.variants[name][key] for key in _EXAMPLE_KEYS}

    def examples_name(self, name: str) -> str:
        options = self.variants[name]
        return short_digest(f"{options['homology']} {options['loop_model']}")

    def prepared(self, name: str) -> str:
        return f"results/work/train/examples/{self.examples_name(name)}.pickle"

    def fit_options(self, name: str) -> Config:
        return {key: value for key, value in self.variants[name].items() if key not in _NOT_FOR_FITTING}
