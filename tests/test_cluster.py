"""`snakemake --profile slurm`, through a real Slurm."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from helpers import REPOSITORY, TRNA, rows, stemloop_command
from slurm_cluster import ISOLATE
from stemloop.runtime.deployment import GPU_BUILDS, gpu_environment
from stemloop.runtime.errors import InputError

needs_slurm = pytest.mark.skipif(
    not shutil.which("slurmctld") or subprocess.run([*ISOLATE, "true"], capture_output=True).returncode != 0,
    reason="a throw-away Slurm needs slurm-wlm, and root with the right to make namespaces",
)
ON_GPU = {
    "pretrain_fit",
    "train_fit",
    "fold_shard",
    "embed_features",
    "embed_structures",
    "tasks_fit_1",
    "model3d_build",
}


@pytest.fixture
def project(tmp_path):
    """A folder from `stemloop init`, with its profile edited as a user would, but without conda or retries."""
    stemloop_command("init", tmp_path)
    profile = tmp_path / "slurm/config.yaml"
    text = profile.read_text().replace("""slurm_partition: "''\"""", """slurm_partition: "'cpu'\"""")
    text = re.sub(r"(?m)^(software-deployment-method|retries):.*$", "", text)
    profile.write_text(text.replace("checks: 10", "checks: 2"))
    return tmp_path


def on_slurm(folder, *options, timeout=240):
    """What Snakemake printed, its status, and each rule's (partition, GPUs, state). No job may span nodes."""
    command = [
        Path(sys.executable).with_name("snakemake"),
        "--profile",
        "slurm",
        "--seconds-between-status-checks",
        "1",
    ]
    cluster = [sys.executable, REPOSITORY / "tests/slurm_cluster.py", "jobs.txt"]
    done = subprocess.run([*cluster, *command, *options], cwd=folder, capture_output=True, text=True, timeout=timeout)
    assert (folder / "jobs.txt").exists(), done.stderr
    jobs = {}
    for line in (folder / "jobs.txt").read_text().splitlines():
        comment, partition, gpus, nodes, state = map(str.strip, line.split("|"))
        rule = re.sub(r"^rule_|_wildcards.*", "", comment)
        assert nodes == "1", line
        jobs[rule] = partition, int(re.sub(r"\D", "", gpus) or 0), state
    return done.stdout + done.stderr, done.returncode, jobs


def dry_run(folder, *options, programs):
    """With nothing on PATH but what Snakemake calls, and `programs`."""
    path = folder / "bin"
    path.mkdir(exist_ok=True)
    for name in ("bash", "which", *programs):
        if not (path / name).exists():
            (path / name).symlink_to(shutil.which(name))
    env = {name: value for name, value in os.environ.items() if "conda" not in name.lower()} | {"PATH": str(path)}
    command = [Path(sys.executable).with_name("snakemake"), "--profile", "slurm", "--dry-run", *options]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture
def unedited(tmp_path):
    stemloop_command("init", tmp_path)
    (tmp_path / "config/config.yaml").write_text("embed: {inputs: resources/example/tar.fasta, device: gpu}")
    return tmp_path


def test_without_conda_the_profile_plans_and_says_so(unedited):
    done = dry_run(unedited, programs=[])
    assert done.returncode == 0, done.stderr
    assert "stemloop: running without conda" in done.stderr
    (request,) = re.findall(r"resources: (.*gpu=1.*)", done.stdout)
    assert {"nodes=1", "slurm_partition=gpu"} <= {*request.split(", ")}
    done = dry_run(unedited, "--sdm", "conda", programs=[])
    assert done.returncode == 1
    assert "asks for conda, which is not on PATH" in done.stderr


@pytest.mark.skipif(not shutil.which("conda"), reason="there is no conda")
def test_with_conda_the_profile_uses_it_and_the_chosen_build(unedited):
    profile = unedited / "slurm/config.yaml"
    profile.write_text(profile.read_text().replace("'cu126'", "'cu130'"))
    done = dry_run(unedited, programs=["conda"])
    assert "stemloop: running with conda" in done.stderr
    assert "gpu-cu130.yaml will be created" in done.stdout + done.stderr
    profile.write_text(re.sub(r"(?m)^software-deployment-method:.*$", "", profile.read_text()))
    assert "stemloop: running without conda" in dry_run(unedited, programs=["conda"]).stderr


def test_the_build_for_gpus_comes_from_the_shell_then_the_profile(monkeypatch):
    monkeypatch.delenv("TORCH_BUILD", raising=False)
    assert [gpu_environment(profile) for profile in ({}, {"torch_build": "cu130"})] == ["gpu-cu126", "gpu-cu130"]
    for build in GPU_BUILDS:
        monkeypatch.setenv("TORCH_BUILD", build)
        assert (REPOSITORY / f"envs/{gpu_environment({'torch_build': 'other'})}.yaml").exists()
    monkeypatch.setenv("TORCH_BUILD", "cu12")
    with pytest.raises(InputError, match="must be cu126 or cu130, not 'cu12'"):
        gpu_environment({})


@needs_slurm
def test_each_job_goes_to_its_partition_and_a_useless_gpu_fails_at_once(project):
    (project / "t.fa").write_text(f">t\n{TRNA}\n")
    pretrain = {"data": "resources/example/families.tsv", "device": "gpu", "processes": 2}
    config = {"pretrain": pretrain, "embed": {"inputs": "t.fa"}}
    (project / "config/config.yaml").write_text(yaml.safe_dump(config))
    output, status, jobs = on_slurm(project)
    assert jobs == {
        "pretrain_corpus": ("cpu", 0, "COMPLETED"),
        "embed_features": ("cpu", 0, "COMPLETED"),
        "pretrain_fit": ("gpu", 2, "FAILED"),
    }, output
    assert status != 0
    assert output.count("stemloop: running without conda") == 1
    assert "asks for 2 GPU(s), but" in output
    assert (project / "results/embed/report.html").exists()  # a local job


@needs_slurm
@pytest.mark.slow
def test_the_examples(project):
    both = {}
    for name in ("config", "training-example"):
        both |= yaml.safe_load((project / f"config/{name}.yaml").read_text())
    (project / "config/config.yaml").write_text(yaml.safe_dump(both))
    output, status, jobs = on_slurm(project, timeout=1500)
    assert status == 0, output
    assert ON_GPU | {"bias_align", "annotate_shard", "evaluate_score"} <= jobs.keys()
    assert set(jobs.values()) == {("cpu", 0, "COMPLETED")}
    assert "index" not in jobs
    assert len(rows(project / "results/evaluate/summary.tsv")) > 10

    # Each section in turn asks for a GPU, so that the failure of one does not hold back the next.
    on_gpus = {}
    for sections in (["pretrain", "embed", "model3d"], ["train", "tasks"], ["fold"]):
        config = yaml.safe_load((project / "config/config.yaml").read_text())
        for name in sections:
            (config[name]["terminators"] if name == "tasks" else config[name])["device"] = "gpu"
        (project / "gpu.yaml").write_text(yaml.safe_dump(config))
        for folder in ("results", ".snakemake"):  # without its record, stemloop would not take the results as its own
            shutil.copytree(project / folder, project / "kept" / folder, symlinks=True)
        jobs = on_slurm(project, *sections, "--configfile", "gpu.yaml", "--rerun-triggers", "params")[2]
        on_gpus |= {rule: job for rule, job in jobs.items() if job[:2] != ("cpu", 0)}
        for folder in ("results", ".snakemake"):
            shutil.rmtree(project / folder)
            (project / "kept" / folder).rename(project / folder)
    assert on_gpus == dict.fromkeys(ON_GPU, ("gpu", 1, "FAILED"))
