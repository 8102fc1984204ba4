"""`stemloop predict`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from stemloop.runtime.arguments import add_output


def _predict(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.tasks.predict import predict_files
    from stemloop.runtime.job import counted

    count = predict_files(arguments.model, arguments.inputs, arguments.out, arguments.device, arguments.threads)
    print(f"Predicted {counted(count)}: {arguments.out}", file=sys.stderr)


def add_commands(commands: Any) -> None:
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
