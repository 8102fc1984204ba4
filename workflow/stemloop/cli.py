"""The `stemloop` command. Each subcommand imports what it needs, so that the others start quickly."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stemloop import __version__
from stemloop.config import Config, resolve_options, schema
from stemloop.errors import InputError
from stemloop.parallel import limit_library_threads
from stemloop.paths import SNAKEFILE


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _add_config_keys(parser: argparse.ArgumentParser, section: str, metavars: dict[str, str]) -> None:
    """Offer keys of a section as options, with the schema's descriptions and defaults."""
    rules = schema(section)["properties"] | {"seed": schema("config")["properties"]["seed"]}
    for key, metavar in metavars.items():
        rule = rules[key]
        shown = " ".join(rule["default"]) if isinstance(rule["default"], list) else rule["default"]
        default = "" if shown in (None, "") else f" (default: {shown})"
        settings: dict[str, Any] = {"metavar": metavar}
        if rule.get("type") == "boolean":
            settings = {"action": argparse.BooleanOptionalAction}
        elif rule.get("type") == "array":
            settings |= {"nargs": "+", "action": "extend"}
        text = (rule["description"] + default).replace("%", "%%")
        parser.add_argument(f"--{key.replace('_', '-')}", default=argparse.SUPPRESS, help=text, **settings)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _add_output(parser: argparse.ArgumentParser, metavar: str, text: str) -> None:
    parser.add_argument("--out", "-o", type=Path, required=True, metavar=metavar, help=text)
    cores = "Cores to use. (default: all)"
    parser.add_argument("--threads", type=_positive, default=available_cores(), metavar="N", help=cores)


def _options(arguments: argparse.Namespace, section: str) -> Config:
    keys = {*schema(section)["properties"], "seed"}
    return resolve_options(section, {key: value for key, value in vars(arguments).items() if key in keys})


def _fold(arguments: argparse.Namespace) -> None:
    options = _options(arguments, "fold")
    from stemloop.jobs.fold_command import fold_files

    count = fold_files(options, arguments.out, options["threads"])
    where = arguments.out / ("report.html" if options["report"] else "structures.tsv")
    print(f"Folded {count:,} RNA{'s' * (count != 1)}: {where}")


def _add_fold(commands: Any) -> None:
    parser = commands.add_parser(
        "fold",
        help="predict secondary structures and ensembles",
        description="Predict each RNA's secondary structure and ensemble, and write tables and an HTML report.",
        epilog="example: stemloop fold rnas.fasta --out folded --reactivities shape/ --export ct",
    )
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help=schema("fold")["properties"]["inputs"]["description"]
    )
    _add_output(parser, "DIR", "Folder for the results.")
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
    _add_config_keys(
        parser, "fold", keys | {"window": "N", "min_probability": "P", "report": "", "device": "D", "seed": "N"}
    )
    parser.set_defaults(run=_fold)


def _evaluate(arguments: argparse.Namespace) -> None:
    options = _options(arguments, "evaluate")
    from stemloop.jobs.evaluate_command import evaluate_files

    print(evaluate_files(options, arguments.out, arguments.threads))


def _add_evaluate(commands: Any) -> None:
    rules = schema("evaluate")
    parser = commands.add_parser(
        "evaluate",
        help="score predictors against known structures",
        description=rules["description"],
        epilog="example: stemloop evaluate known.dbn --predictors loop vienna_mfe other_tool/ --out scores",
    )
    parser.add_argument("references", nargs="+", metavar="REFERENCES", help="Files or folders of known structures.")
    _add_output(parser, "DIR", "Folder for the results.")
    _add_config_keys(parser, "evaluate", {"predictors": "P", "training": "PATH", "style": "S", "slip": "", "seed": "N"})
    parser.set_defaults(run=_evaluate)


def _embed(arguments: argparse.Namespace) -> None:
    options = _options(arguments, "embed")
    from stemloop.jobs.embed_command import embed_inputs

    count = embed_inputs(options, arguments.out, arguments.threads)
    print(f"Embedded {count:,} RNA{'s' * (count != 1)}: {arguments.out / 'report.html'}")


def _add_embed(commands: Any) -> None:
    rules = schema("embed")
    parser = commands.add_parser(
        "embed",
        help="write a language model's features of RNAs",
        description=rules["description"],
        epilog="example: stemloop embed rnas.fasta --out embedded --features bases matrix",
    )
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=rules["properties"]["inputs"]["description"])
    _add_output(parser, "DIR", "Folder for the results.")
    keys = {"encoder": "E", "features": "F", "long_rnas": "HOW", "valid": "PATH", "device": "D", "seed": "N"}
    _add_config_keys(parser, "embed", keys)
    parser.set_defaults(run=_embed)


def _model3d(arguments: argparse.Namespace) -> None:
    options = _options(arguments, "model3d")
    from stemloop.jobs.model3d_command import model_files

    count = model_files(options, arguments.out, arguments.threads)
    print(f"Modelled {count:,} RNA{'s' * (count != 1)}: {arguments.out / 'report.html'}")


def _add_model3d(commands: Any) -> None:
    rules = schema("model3d")
    parser = commands.add_parser(
        "model3d",
        help="build coarse-grained 3D models",
        description=rules["description"],
        epilog="example: stemloop model3d rnas.fasta --out models --templates solved/",
    )
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=rules["properties"]["inputs"]["description"])
    _add_output(parser, "DIR", "Folder for the results.")
    keys = dict.fromkeys(("alignments", "templates", "natives"), "PATH") | {"network": "FILE", "fold_model": "FILE"}
    _add_config_keys(parser, "model3d", keys | {"starts": "N", "device": "D", "seed": "N"})
    parser.set_defaults(run=_model3d)


def _predict(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.predict import predict_files

    count = predict_files(arguments.model, arguments.inputs, arguments.out, arguments.device, arguments.threads)
    print(f"Predicted {count:,} RNA{'s' * (count != 1)}: {arguments.out}", file=sys.stderr)


def _add_predict(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="apply a task's model to new sequences",
        description="Apply a model that the tasks section trained, and write a table like its predictions.tsv.",
        epilog="example: stemloop predict results/tasks/ires new.fasta --out predictions.tsv",
    )
    parser.add_argument("model", type=Path, metavar="MODEL", help="A task's model.safetensors, or its folder.")
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="Files or folders of RNAs.")
    _add_output(parser, "TSV", "The table to write.")
    parser.add_argument(
        "--device", choices=("cpu", "gpu"), default="cpu", help="Where the encoder runs. (default: cpu)"
    )
    parser.set_defaults(run=_predict)


def _count(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.count import count_files

    options = {key: value for key, value in vars(arguments).items() if key != "run"}
    print(count_files(**options), file=sys.stderr)


def _add_count(commands: Any) -> None:
    parser = commands.add_parser(
        "count",
        help="count every k-mer of some transcripts in reads",
        description="Count exact matches of each transcript's k-mers in FASTQ reads, in one streaming pass. "
        "The table has one row a position (from 1): transcript, position, kmer, count.",
    )
    parser.add_argument("--transcripts", type=Path, required=True, metavar="FA", help="FASTA, plain or gzipped.")
    files: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "FQ"}
    parser.add_argument("--reads", required=True, help="FASTQ files. Every read counts on its own.", **files)
    mates = "The mates of --reads, in order. A pair counts a k-mer once, and --strand describes its first read."
    parser.add_argument("--mates", default=[], help=mates, **files)
    strand = "Whether reads run as the transcripts do, against them, or either way. (default: both)"
    parser.add_argument("--strand", choices=("forward", "reverse", "both"), default="both", help=strand)
    parser.add_argument(
        "--k", "-k", type=_positive, default=schema("bias")["properties"]["k"]["default"], help="(default: %(default)s)"
    )
    _add_output(parser, "TSV", "The table to write.")
    parser.set_defaults(run=_count)


def _bias_model(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.bias_table import model_table

    seed = resolve_options("bias", {"seed": vars(arguments).get("seed", 0)})["seed"]
    r2 = model_table(arguments.table, arguments.out, arguments.networks, seed, arguments.threads)
    print(f"Deviance R2 on held-out genes is {r2:.3f}: {arguments.out / 'predictions.tsv'}")


def _add_bias_model(commands: Any) -> None:
    parser = commands.add_parser(
        "bias-model",
        help="predict read starts from sequence and structure",
        description="Predict the read starts in a table, each gene from a fit that never saw it, and say how much each "
        "cause explains.",
    )
    table = "CSV or TSV with one row a base: index (the gene), tag (0 to score it, else context), seq and count."
    parser.add_argument("table", type=Path, metavar="TABLE", help=table)
    _add_output(parser, "DIR", "Folder for predictions.tsv and explained.tsv.")
    networks = "Networks to average. Fewer are faster and a little less accurate. (default: %(default)s)"
    parser.add_argument("--networks", type=_positive, default=3, metavar="N", help=networks)
    _add_config_keys(parser, "bias", {"seed": "N"})
    parser.set_defaults(run=_bias_model)


def _simulate(arguments: argparse.Namespace) -> None:
    options = _options(arguments, "simulate")
    from stemloop.jobs.simulate import simulate_files

    print(f"Simulated {simulate_files(options, arguments.out):,} fragments: {arguments.out}")


def _add_simulate(commands: Any) -> None:
    rules = schema("simulate")
    parser = commands.add_parser("simulate", help="simulate reads with known bias", description=rules["description"])
    parser.add_argument("--out", "-o", type=Path, required=True, metavar="DIR", help="Folder for the reads.")
    _add_config_keys(parser, "simulate", dict.fromkeys((*rules["properties"], "seed"), "X"))
    parser.set_defaults(run=_simulate)


def _init(arguments: argparse.Namespace) -> None:
    from stemloop.project import start_project

    start_project(arguments.folder)
    print(f"Edit config/config.yaml in {arguments.folder}, and run there: stemloop run, or snakemake --profile slurm")


def _add_init(commands: Any) -> None:
    text = "Make a folder to work in, with the example, its config, the presets and a Slurm profile."
    parser = commands.add_parser("init", help="start a project folder", description=text)
    parser.add_argument("folder", type=Path, metavar="DIR", help="It may exist already. No file in it is replaced.")
    parser.set_defaults(run=_init)


def _doctor(arguments: argparse.Namespace) -> None:
    from stemloop.doctor import examine

    examine(arguments.configfile)


def _add_doctor(commands: Any) -> None:
    text = "Show which programs, models and GPUs were found, and how to get those that a config needs."
    parser = commands.add_parser("doctor", help="check what is installed", description=text)
    default = "(default: as for `stemloop run`)"
    parser.add_argument("--configfile", type=Path, metavar="YAML", help=f"The config to check. {default}")
    parser.set_defaults(run=_doctor)


def _run_workflow(snakemake_arguments: Sequence[str]) -> None:
    scheduling = ("-c", "--cores", "-j", "--jobs", "--profile", "--workflow-profile", "-e", "--executor")
    is_scheduled = "SNAKEMAKE_PROFILE" in os.environ or any(word.startswith(scheduling) for word in snakemake_arguments)
    cores = [] if is_scheduled else ["--cores", str(available_cores())]
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE), *cores, *snakemake_arguments]
    os.execv(sys.executable, command)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stemloop",
        description="RNA structure, and what structure does to sequencing.",
        epilog="`stemloop COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"stemloop {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in (
        _add_fold,
        _add_evaluate,
        _add_embed,
        _add_predict,
        _add_model3d,
        _add_count,
        _add_bias_model,
        _add_simulate,
        _add_init,
        _add_doctor,
    ):
        add(commands)
    commands.add_parser(
        "run",
        help="run the workflow that a config describes",
        usage="stemloop run [Snakemake's options] [SECTION ...]",
        description="Run the workflow in the current directory, writing to results/. The config is the --configfile, "
        "else config/config.yaml here, else the bundled example. All cores are used unless --cores says otherwise.",
        epilog="example: stemloop run --configfile my.yaml --cores 4. `snakemake --help` lists the options.",
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    if argv[:1] == ["run"] and not {"-h", "--help"} & {*argv}:
        _run_workflow(argv[1:])
    arguments = build_parser().parse_args(argv or ["--help"])
    logging.basicConfig(format="stemloop: %(message)s")
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        print(f"stemloop: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def run() -> None:
    """`main` as a whole process. Collecting garbage during imports and at exit is much of a short run."""
    gc.set_threshold(200_000)
    limit_library_threads()
    status = main()
    gc.freeze()
    sys.exit(status)
