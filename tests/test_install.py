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
    assert all(f"{section}_report" in planned for section in ("bias", "model3d", "fold"))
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
    succeed(programs / "stemloop", "scan", "t.fa", "--out", "scanned", cwd=tmp_path)
    assert [row["name"] for row in rows(tmp_path / "scanned/hits.tsv")] == ["tRNA"]
    (tmp_path / "two.fa").write_text(f">a\n{TRNA}\n>b\n{TRNA.replace('CCAGACUGAAGAUCUGG', 'CCGGACUGAAGAUCCGG')}\n")
    succeed(programs / "stemloop", "consensus", "two.fa", "--out", "together", cwd=tmp_path)
    assert int(rows(tmp_path / "together/sets.tsv")[0]["pairs"]) >= 20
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


def test_environments_pin_every_package_alike():
    pins = {}
    for path in (REPOSITORY / "envs").glob("*.yaml"):
        for name, version in re.findall(
            r"(?m)^ +- ([\w-]+)(?:=+([^\s+]+)(?:\+\w+)?)?$", path.read_text().partition("dependencies:")[2]
        ):
            pins.setdefault(name, set()).add(version)
    assert {name for name, versions in pins.items() if len(versions) > 1 or "" in versions} == {"pip"}


def test_every_environment_for_our_own_code_reads_every_format():
    ours = {
        path.stem: path.read_text() for path in (REPOSITORY / "envs").glob("*.yaml") if "- pip:" in path.read_text()
    }
    shared = set(re.findall(r"- ([\w-]+)==", ours["stemloop"])) - {"gemmi"}
    assert {"biopython", "openpyxl"} <= shared
    assert [(name, package) for name, text in ours.items() for package in shared if f"- {package}==" not in text] == []
    assert all(f"- {package}=" in ours["bpfold"] for package in ("pytorch-cpu", "einops", "scikit-learn"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a choice of builds")
@pytest.mark.parametrize(
    ("cards", "chosen", "installed", "asked"),
    [
        (None, "", "", "torch==2.13.0+cpu"),
        ("580.65.06, 7.0", "", "", "whl/cu126 torch==2.13.0+cu126"),
        ("535.104.05, 8.0", "", "", "whl/cu126 torch==2.13.0+cu126"),
        ("580.65.06, 9.0", "", "", "torch===2.13.0"),
        ("580.65.06, 12.0", "", "", "torch===2.13.0"),
        (None, "cu126", "2.13.0+cpu", "torch==2.13.0+cu126"),
        (None, "cu126", "2.13.0+cu126", ""),
        (None, "", "2.13.0+cu126", ""),
    ],
)
def test_the_set_up_asks_for_the_build_that_suits(cards, chosen, installed, asked, write, tmp_path):
    """Scripts stand in for the cards and for pip, which would fetch gigabytes."""
    scripts = {
        "envs/setup.sh": (REPOSITORY / "envs/setup.sh").read_text(),
        "bin/nvidia-smi": f"#!/bin/sh\necho {cards}; exit {int(cards is None)}",
        ".venv/bin/python": f"#!/bin/sh\necho {installed}",
        ".venv/bin/pip": '#!/bin/sh\necho "$@"',
    }
    for name, text in scripts.items():
        write(name, text).chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "TORCH_BUILD": chosen}
    said = succeed(tmp_path / "envs/setup.sh", "torch", env=env).strip()
    assert said.endswith(asked) if asked else not said
