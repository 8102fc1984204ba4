"""Where a job's software comes from, and how it asks for GPUs."""

import os
import subprocess
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from stemloop.runtime.errors import InputError

# Each has its envs/gpu-*.yaml. The first is the default, as it runs on the most cards and drivers.
GPU_BUILDS = ("cu126", "cu130")


def has_conda() -> bool:
    """Snakemake calls conda from bash, where it may be a function and not a file on PATH."""
    try:
        return subprocess.run(["bash", "-c", "type conda"], capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def software_source(methods: Collection[str]) -> str:
    """What to tell the user, given Snakemake's deployment methods."""
    turn_off = "leave out --sdm conda, and delete any software-deployment-method line of the profile"
    if "conda" not in methods:
        return f"running without conda: Python packages come from {Path(sys.prefix)}, and programs from PATH"
    if "apptainer" not in methods and not has_conda():  # a container brings its own conda
        raise InputError(f"this run asks for conda, which is not on PATH; install Miniforge, or {turn_off}")
    return f"running with conda: each rule gets its environment from envs/. To use PATH instead, {turn_off}"


def gpu_environment(profile: Mapping[str, str]) -> str:
    """The name in envs/ for the rules with a GPU."""
    chosen = os.environ.get("TORCH_BUILD")
    # `make run TORCH_BUILD=cpu` speaks of .venv alone.
    build = chosen if chosen and chosen != "cpu" else profile.get("torch_build") or GPU_BUILDS[0]
    if build not in GPU_BUILDS:
        raise InputError(f"the PyTorch build for GPUs must be {' or '.join(GPU_BUILDS)}, not {build!r}")
    return f"gpu-{build}"


def gpu_request(device: str, processes: int, profile: Mapping[str, str]) -> dict[str, Any]:
    """The resources for a section's GPUs.

    Slurm may spread `--gpus N` over several nodes, but torchrun starts all its processes on one. `tasks` stays unset:
    for a GPU job the executor turns it into `--ntasks-per-gpu`, which would multiply the cores by N.
    """
    if device == "cpu":
        return {}
    partition = {"slurm_partition": profile["gpu_partition"]} if profile.get("gpu_partition") else {}
    return {"gpu": processes, "nodes": 1} | partition
