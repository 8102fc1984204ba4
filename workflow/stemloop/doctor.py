"""`stemloop doctor`: what is installed, beside what a config needs."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from stemloop.config import Config, load_config_file
from stemloop.errors import InputError, located
from stemloop.formats.model_file import VERSIONS, read_model
from stemloop.jobs.bias_plan import BiasPlan
from stemloop.jobs.deployment import has_conda
from stemloop.paths import BUNDLED_MODELS, BUNDLED_NETWORKS
from stemloop.plan import EXAMPLE_CONFIG, Plan, default_configfile
from stemloop.programs import find_own_programs, how_to_get


class Finding(NamedTuple):
    name: str
    found: str | None
    is_needed: bool
    remedy: str


def _needed_programs(plan: Plan) -> dict[str, bool]:
    """By name; of the names joined by |, any one will do."""
    bias = BiasPlan(plan.options("bias")) if "bias" in plan else None
    steps = {Path(folder).parent.name for folder in bias.qc_folders()} if bias else set()
    aligner = bias.options["aligner"] if bias and "align" in steps else None
    curate = plan.config.get("curate", {"split": "stream"})
    members = {member["source"] for member in plan.config.get("annotate", {}).get("members", [])}
    return {
        "fastqc": "fastqc" in steps,
        "cutadapt": "cutadapt" in steps,
        "TrimmomaticPE|trimmomatic": "trimmomatic" in steps,
        "hisat2": aligner == "hisat2",
        "STAR": aligner == "star",
        "samtools": "samtools" in steps,
        "infer_experiment.py": "rseqc" in steps,
        "multiqc": bool(bias and bias.wants_multiqc()),
        "cd-hit-est": curate["split"] != "stream",
        "blastn": curate["split"] != "stream" and bool(curate["holdout"]),
        "contrafold": "contrafold" in members,
        "BPfold": "bpfold" in members,
    }


def _programs(plan: Plan) -> Iterator[Finding]:
    find_own_programs()
    for choices, is_needed in _needed_programs(plan).items():
        names = choices.split("|")
        yield Finding(names[-1], next(filter(None, map(shutil.which, names)), None), is_needed, how_to_get(names[-1]))
    yield Finding("sbatch", shutil.which("sbatch"), False, "for --profile slurm, work on a cluster's login node")
    conda = shutil.which("conda") or ("a function of the shell" if has_conda() else None)
    yield Finding("conda", conda, False, "for --sdm conda, install Miniforge; --profile slurm also works without")


def _models(sections: list[Config]) -> Iterator[Finding]:
    for name, path in (BUNDLED_MODELS | BUNDLED_NETWORKS).items():
        try:
            read_model(path, *VERSIONS)
            yield Finding(f"{name} model", str(path), True, "")
        except InputError as error:
            yield Finding(f"{name} model", None, True, f"{error}; install stemloop again")
    sources = [section[key] for section in sections for key in ("encoder", "embedding") if section.get(key)]
    needed = {
        "transformers": any(source == "structrfm" or Path(source).is_dir() for source in sources),
        "fm": any(source.lower().endswith((".pth", ".pt")) for source in sources),
    }
    for (module, is_needed), package in zip(needed.items(), ("transformers", "rna-fm"), strict=True):
        spec = find_spec(module)
        yield Finding(
            package, str(Path(str(spec.origin)).parent) if spec else None, is_needed, f"pip install {package}"
        )


def _gpus(sections: list[Config]) -> Iterator[Finding]:
    try:
        import torch

        from stemloop.models.gpus import gpu_fault, too_few_gpus
    except (ImportError, OSError, ValueError) as error:  # as when one of CUDA's libraries is missing
        yield Finding("PyTorch", None, True, f"it does not load ({error}); install it again")
        return
    yield Finding("PyTorch", torch.__version__, True, "")
    wanted = max((section.get("processes", 1) for section in sections if section.get("device") == "gpu"), default=0)
    # A login node's own GPUs do not count. Without conda, though, the GPU nodes run this very PyTorch.
    is_left_to_nodes = bool(shutil.which("sbatch")) and (torch.backends.cuda.is_built() or has_conda())
    note = ". Under --profile slurm only the GPU nodes need one" if is_left_to_nodes else ""
    if cause := too_few_gpus(max(wanted, 1)):
        yield Finding("GPU", None, wanted > 0 and not is_left_to_nodes, cause + note)
    for number in range(torch.cuda.device_count()):
        is_needed = number < wanted and not is_left_to_nodes
        if cause := gpu_fault(number):
            yield Finding(f"GPU {number}", None, is_needed, cause + note)
        else:
            yield Finding(f"GPU {number}", f"{torch.cuda.get_device_name(number)}, which computes", is_needed, "")


def examine(configfile: Path | None) -> None:
    path = configfile or default_configfile({}, []) or EXAMPLE_CONFIG
    config = load_config_file(path)
    with located(path):
        plan = Plan(config, is_example=path == EXAMPLE_CONFIG)
    sections = [plan.config[name] for name in plan.sections if name != "tasks"]
    sections += [*plan.config.get("tasks", {}).values(), *plan.config.get("train", {}).get("ablations", [])]
    findings = [*_programs(plan), *_models(sections), *_gpus(sections)]
    print(f"For {path} ({', '.join(plan.sections)}):")
    for name, found, is_needed, remedy in findings:
        print(f"  {'found' if found else 'MISSING' if is_needed else 'optional':9}{name:21}{found or remedy}")
    if missing := [finding.name for finding in findings if finding.is_needed and not finding.found]:
        raise InputError(f"this config needs {', '.join(missing)}")
