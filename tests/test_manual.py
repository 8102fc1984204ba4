"""The manual's commands run, and print what it shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import REPOSITORY, TRNA
from stemloop.cli import main

DOCS = REPOSITORY / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


def follow(page, folder):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    script = "".join(blocks(page, "sh"))
    done = subprocess.run(
        ["bash", "-e", "-c", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    printed = [line.split() for line in (done.stdout + done.stderr).splitlines()]
    assert [line for line in "".join(blocks(page, "text")).splitlines() if line.split() not in printed] == []


def test_the_tutorial_on_a_virus(tmp_path):
    follow("tutorial-virus.md", tmp_path)
    assert (tmp_path / "tutorial/folded/svg/virus.svg").read_text().count("<circle") > 998


@pytest.mark.slow
def test_the_tutorial_on_rna_seq(tmp_path):
    follow("tutorial-rnaseq.md", tmp_path)


def test_the_recipes_for_fold_run_and_write_what_they_name(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("rna.fa", "rnas.fa"):
        write(name, f">rna\n{TRNA}\n")
    write("constraints.txt", "x" + "." * 75)
    write("rna.shape", "".join(f"{k} {k % 5 / 4}\n" for k in range(1, 77)))
    recipes = re.findall(r"`stemloop (fold [^-`][^`]*)` \| (.*) \|", (DOCS / "recipes.md").read_text(encoding="utf-8"))
    assert len(recipes) > 10
    for command, results in recipes:
        assert main([*shlex.split(command), "--no-report"]) == 0, command
        assert all((tmp_path / "folded" / name).exists() for name in re.findall("`(.*?)`", results))
        shutil.rmtree("folded", ignore_errors=True)


def test_every_link_leads_to_a_page_and_a_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S))
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in (REPOSITORY / "README.md", *DOCS.glob("*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []
