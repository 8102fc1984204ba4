"""stemloop away from its checkout: installed, in a project folder, and as another workflow's module."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from helpers import CLOVERLEAF, REPOSITORY, TRNA, rows, stemloop_command

FOLD = {"fold": {"inputs": "t.fa", "method": "vienna", "samples": 0}}


def succeed(*command, **settings):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    succeed(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, REPOSITORY)
    return next(folder.iterdir())


def test_the_wheel_holds_the_workflow_and_runs_where_it_cannot_cache(wheel, tmp_path):
    site, project = tmp_path / "site", tmp_path / "my projéct"
    succeed(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", site, wheel)
    # Even root can make no folder where a file lies.
    for place in (*(module.with_name("__pycache__") for module in site.rglob("__init__.py")), tmp_path / "numba"):
        place.touch()
    env = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path)}
    succeed(sys.executable, "-m", "stemloop", "init", project, env=env)
    assert "exists already" in stemloop_command("init", project).stderr
    planned = succeed(sys.executable, "-m", "snakemake", "-n", cwd=project, env=env)
    assert f"{site}/stemloop/bundle/resources/models/tvae.safetensors" in planned
    assert all(f"{section}_report" in planned for section in ("bias", "model3d", "pretrain"))
    (project / "t.fa").write_text(TRNA)
    (project / "config/config.yaml").write_text(yaml.safe_dump(FOLD))
    succeed(sys.executable, "-m", "stemloop", "run", "results/fold/structures.tsv", cwd=project, env=env)
    assert rows(project / "results/fold/structures.tsv")[0]["sequence"] == TRNA


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_environment(source, wheel, tmp_path):
    succeed(sys.executable, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env/bin"
    succeed(programs / "pip", "install", "torch==2.13.0", wheel if source == "wheel" else f"git+{REPOSITORY.as_uri()}")
    (tmp_path / "t.fa").write_text(TRNA)
    succeed(programs / "stemloop", "fold", "t.fa", "--out", "folded", cwd=tmp_path)
    assert rows(tmp_path / "folded/structures.tsv")[0]["structure"][:25] == CLOVERLEAF[:25]
    succeed(programs / "stemloop", "init", ".", cwd=tmp_path)
    succeed(programs / "stemloop", "run", "model3d", cwd=tmp_path)
    assert (tmp_path / "results/model3d/models/HIV-1_TAR.pdb").exists()
    shutil.rmtree(tmp_path / "env")


def test_another_workflow_uses_ours_as_a_module(write, tmp_path):
    write("t.fa", TRNA)
    write("mine.yaml", yaml.safe_dump({"other": 1, "stemloop": FOLD}))
    documented = re.search(
        r"```python\n(from stemloop.paths.*?)```", (REPOSITORY / "docs/workflow.md").read_text(), re.S
    )
    write("Snakefile", documented[1])
    succeed(sys.executable, "-m", "snakemake", "-c2", "--configfile", "mine.yaml", cwd=tmp_path)
    assert (tmp_path / "count.txt").read_text().strip() == "2"


def test_doctor_names_what_a_config_lacks(write, tmp_path, monkeypatch):
    assert "found    hisat2" in stemloop_command("doctor", cwd=tmp_path).stdout
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    config = write("c.yaml", "curate: {inputs: c.yaml}\ntrain: {data: curate, device: gpu}\n")
    done = stemloop_command("doctor", "--configfile", config, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "stemloop: error: this config needs cd-hit-est, GPU\n")
    assert re.search(r"MISSING +cd-hit-est +install the package cd-hit", done.stdout)
    assert re.search(r"optional +hisat2", done.stdout)


def test_environments_pin_every_package_alike():
    pins = {}
    for path in (REPOSITORY / "envs").glob("*.yaml"):
        for name, version in re.findall(
            r"(?m)^ +- ([\w-]+)(?:=+(\S+))?$", path.read_text().partition("dependencies")[2]
        ):
            pins.setdefault(name, set()).add(version)
    assert {name for name, versions in pins.items() if len(versions) > 1 or "" in versions} == {"pip"}
