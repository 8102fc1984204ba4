"""`stemloop doctor`: what is installed, beside what a config needs."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from stemloop.formats.model_file import VERSIONS, read_model
from stemloop.paths import BUNDLED_MODELS, BUNDLED_NETWORKS
from stemloop.runtime.config import Key, keys_of, load_config_file, section_names
from stemloop.runtime.deployment import has_conda
from stemloop.runtime.errors import InputError, located
from stemloop.runtime.job import job_type
from stemloop.runtime.plan import EXAMPLE_CONFIG, Plan, default_configfile
from stemloop.runtime.programs import find_own_programs, how_to_get


class Finding(NamedTuple):
    name: str
    found: str | None
    is_needed: bool
    remedy: str


def _programs(plan: Plan) -> Iterator[Finding]:
    find_own_programs()
    needed = {program for job in plan.jobs.values() for program in job.needed_programs()}
    for choices in dict.fromkeys(program for name in section_names() for program in job_type(name).programs):
        names, is_needed = choices.split("|"), choices in needed
        yield Finding(names[-1], next(filter(None, map(shutil.which, names)), None), is_needed, how_to_get(names[-1]))
    yield Finding("sbatch", shutil.which("sbatch"), False, "for --profile slurm, work on a cluster's login node")
    conda = shutil.which("conda") or ("a function of the shell" if has_conda() else None)
    yield Finding("conda", conda, False, "for --sdm conda, install Miniforge; --profile slurm also works without")


def _models(keys: list[Key]) -> Iterator[Finding]:
    for name, path in (BUNDLED_MODELS | BUNDLED_NETWORKS).items():
        try:
            read_model(path, *VERSIONS)
            yield Finding(f"{name} model", str(path), True, "")
        except InputError as error:
            yield Finding(f"{name} model", None, True, f"{error}; install stemloop again")
    sources = [key.value for key in keys if key.rule.get("x-input") == "encoder" and key.value]
    needed = {
        "transformers": any(source == "structrfm" or Path(source).is_dir() for source in sources),
        "fm": any(source.lower().endswith((".pth", ".pt")) for source in sources),
    }
    for (module, is_needed), package in zip(needed.items(), ("transformers", "rna-fm"), strict=True):
        spec = find_spec(module)
        yield Finding(
            package, str(Path(str(spec.origin)).parent) if spec else None, is_needed, f"pip install {package}"
        )


def _gpus(keys: list[Key]) -> Iterator[Finding]:
    try:
        import torch

        from stemloop.models.gpus import gpu_fault, too_few_gpus
    except (ImportError, OSError, ValueError) as error:  # as when one of CUDA's libraries is missing
        yield Finding("PyTorch", None, True, f"it does not load ({error}); install it again")
        return
    yield Finding("PyTorch", torch.__version__, True, "")
    wanted = max(
        (key.holder.get("processes", 1) for key in keys if (key.name, key.value) == ("device", "gpu")), default=0
    )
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
    keys = [key for name in plan.sections for key in keys_of(name, plan.config[name])]
    findings = [*_programs(plan), *_models(keys), *_gpus(keys)]
    print(f"For {path} ({', '.join(plan.sections)}):")
    for name, found, is_needed, remedy in findings:
        print(f"  {'found' if found else 'MISSING' if is_needed else 'optional':9}{name:21}{found or remedy}")
    if missing := [finding.name for finding in findings if finding.is_needed and not finding.found]:
        raise InputError(f"this config needs {', '.join(missing)}")
