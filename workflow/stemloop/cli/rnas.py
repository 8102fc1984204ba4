"""The commands that take RNA sequences."""

import argparse
import sys
from pathlib import Path
from typing import Any

from stemloop.cli.options import (
    add_config_keys,
    add_job,
    add_output,
    counted,
    section_options,
)


def _fold(arguments: argparse.Namespace) -> None:
    options = section_options(arguments, "fold")
    from stemloop.jobs.fold_command import fold_files

    count = fold_files(options, arguments.out, options["threads"])
    where = arguments.out / ("report.html" if options["report"] else "structures.tsv")
    print(f"Folded {counted(count)}: {where}")


def _add_fold(commands: Any) -> None:
    parser = add_job(
        commands,
        "fold",
        "predict secondary structures and ensembles",
        "rnas.fasta --out folded --reactivities shape/ --export ct",
    )
    keys = {
        "method": "M",
        "style": "S",
        "families": "PATH",
        "samples": "N",
        "reactivities": "PATH",
        "probe": "P",
        "rescale_reactivities": "",
    }
    keys |= {"constraints": "PATH", "export": "FORMAT", "decoder": "D", "phi": "X", "gamma": "X", "model": "FILE"}
    add_config_keys(
        parser, "fold", keys | {"window": "N", "min_probability": "P", "report": "", "device": "D", "seed": "N"}
    )
    parser.set_defaults(run=_fold)


def _evaluate(arguments: argparse.Namespace) -> None:
    options = section_options(arguments, "evaluate")
    from stemloop.jobs.evaluate_command import evaluate_files

    print(evaluate_files(options, arguments.out, arguments.threads))


def _add_evaluate(commands: Any) -> None:
    parser = add_job(
        commands,
        "evaluate",
        "score predictors against known structures",
        "known.dbn --predictors loop vienna_mfe other_tool/ --out scores",
        "references",
    )
    add_config_keys(parser, "evaluate", {"predictors": "P", "training": "PATH", "style": "S", "slip": "", "seed": "N"})
    parser.set_defaults(run=_evaluate)


def _embed(arguments: argparse.Namespace) -> None:
    options = section_options(arguments, "embed")
    from stemloop.jobs.embed_command import embed_inputs

    count = embed_inputs(options, arguments.out, arguments.threads)
    print(f"Embedded {counted(count)}: {arguments.out / 'report.html'}")


def _add_embed(commands: Any) -> None:
    parser = add_job(
        commands,
        "embed",
        "write a language model's features of RNAs",
        "rnas.fasta --out embedded --features bases matrix",
    )
    keys = {"encoder": "E", "features": "F", "long_rnas": "HOW", "valid": "PATH", "device": "D", "seed": "N"}
    add_config_keys(parser, "embed", keys)
    parser.set_defaults(run=_embed)


def _predict(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.predict import predict_files

    count = predict_files(arguments.model, arguments.inputs, arguments.out, arguments.device, arguments.threads)
    print(f"Predicted {counted(count)}: {arguments.out}", file=sys.stderr)


def _add_predict(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="apply a task's model to new sequences",
        description="Apply a model that the tasks section trained, and write a table like its predictions.tsv.",
        epilog="example: stemloop predict results/tasks/ires new.fasta --out predictions.tsv",
    )
    parser.add_argument("model", type=Path, metavar="MODEL", help="A task's model.safetensors, or its folder.")
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="Files or folders of RNAs.")
    add_output(parser, "TSV", "The table to write.")
    parser.add_argument(
        "--device", choices=("cpu", "gpu"), default="cpu", help="Where the encoder runs. (default: cpu)"
    )
    parser.set_defaults(run=_predict)


def _model3d(arguments: argparse.Namespace) -> None:
    options = section_options(arguments, "model3d")
    from stemloop.jobs.model3d_command import model_files

    count = model_files(options, arguments.out, arguments.threads)
    print(f"Modelled {counted(count)}: {arguments.out / 'report.html'}")


def _add_model3d(commands: Any) -> None:
    parser = add_job(
        commands, "model3d", "build coarse-grained 3D models", "rnas.fasta --out models --templates solved/"
    )
    keys = dict.fromkeys(("alignments", "templates", "natives"), "PATH") | {"network": "FILE", "fold_model": "FILE"}
    add_config_keys(parser, "model3d", keys | {"starts": "N", "device": "D", "seed": "N"})
    parser.set_defaults(run=_model3d)


COMMANDS = (_add_fold, _add_evaluate, _add_embed, _add_predict, _add_model3d)
