import json
import os
import pty
import subprocess
import sys
import termios

import numpy as np
import pytest

import stemloop
from helpers import TRNA, random_rna, rows, stemloop_command
from stemloop.cli import main
from stemloop.formats.dotbracket import parse_structure
from stemloop.paths import LOOP_MODEL

IDS = ["../../up", "a b.c", '</script><img src=x onerror="alert(1)">', "=1+1", "naïve", "NA", '"quoted" name']


def fold(*arguments):
    return main(["fold", *map(str, arguments)])


@pytest.fixture
def awkward(write):
    return write("in.fa", "".join(f">{name}\n{random_rna(40 + 9 * k, k)}\n" for k, name in enumerate(IDS)))


def test_tables_agree_with_the_python_call(awkward, tmp_path):
    out = tmp_path / "out"
    assert fold(awkward, "--out", out, "--samples", 4, "--export", "dbn", "ct", "bpseq") == 0
    results = stemloop.fold(stemloop.read(awkward), samples=4)
    table = rows(out / "structures.tsv")
    assert [row["id"] for row in table] == [name.replace("=1", "'=1") for name in IDS]
    assert [row["structure"] for row in table] == [folded.structure for folded in results]
    assert [row["structure"] for row in rows(out / "samples.tsv")] == [s for folded in results for s in folded.samples]
    entropy = np.concatenate([folded.base_entropy for folded in results])
    assert [float(row["entropy"]) for row in rows(out / "bases.tsv")] == pytest.approx(entropy, abs=6e-4)
    first = results[0].pairs.select(results[0].pairs.p >= 0.01)
    listed = {(int(r["i"]), int(r["j"])): float(r["probability"]) for r in rows(out / "pairs.tsv") if r["id"] == IDS[0]}
    assert listed == pytest.approx(
        {(i + 1, j + 1): p for i, j, p in zip(first.i, first.j, first.p, strict=True)}, abs=6e-4
    )
    assert sum(float(row["share"]) for row in rows(out / "conformations.tsv")) == pytest.approx(len(IDS))
    for name in ("structures.tsv", "structures.dbn", "structures.ct", "bpseq"):
        assert [(record.id, record.structure.tolist()) for record in stemloop.read(out / name)] == [
            (folded.id, parse_structure(folded.structure).tolist()) for folded in results
        ]
    assert json.loads((out / "stemloop-run.json").read_text())["config"]["fold"]["samples"] == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.fa", "out"]


@pytest.mark.parametrize(
    ("options", "method", "decoder"),
    [
        ([], "tvae", {"name": "gha", "phi": None}),
        (["--model", LOOP_MODEL], "loop", {"name": "mea", "gamma": 1.5}),
        (["--method", "vienna", "--phi", 1], "vienna", {"name": "gha", "phi": 1}),
    ],
)
def test_the_run_record_names_the_method_and_decoder_used(write, tmp_path, options, method, decoder):
    assert fold(write("in.fa", f">t\n{TRNA}\n"), "--out", tmp_path / "out", "--no-report", *options) == 0
    record = json.loads((tmp_path / "out/stemloop-run.json").read_text())
    assert record["method"] == method
    assert record["decoder"].items() >= decoder.items()


@pytest.mark.parametrize("bad", [">p\nMEEPQSDPSV\n", "id\tsequence\tconstraint\na\tGGGAAACCC\t\nb\tAAAAAA\t|.....\n"])
def test_an_error_is_one_line_and_leaves_nothing(write, tmp_path, bad):
    done = stemloop_command("fold", write("bad.txt", bad), "--out", tmp_path / "new" / "out")
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["bad.txt"]


def test_a_rerun_replaces_its_own_results_and_nothing_else(awkward, write, tmp_path):
    sheet = write("mine/samples.tsv", "my sample sheet")
    assert fold(awkward, "--out", sheet.parent) == 1
    assert sheet.read_text() == "my sample sheet"

    out, notes = tmp_path / "out", write("out/notes.txt", "keep")
    assert fold(awkward, "--out", out, "--export", "ct") == fold(awkward, "--out", out, "--samples", 0) == 0
    assert notes.exists()
    assert not (out / "structures.ct").exists()
    assert fold(out / "structures.tsv", "--out", out) == 1
    assert main(["simulate", "--out", str(out)]) == 1
    assert (out / "structures.tsv").exists()


def test_a_terminal_is_told_of_compiling_and_of_progress(write, tmp_path):
    long = write("long.fa", f">a\n{random_rna(1500, 0)}\n")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "stemloop", "fold", long, "--out", tmp_path / "out", "--method", "vienna"]
    subprocess.run(command, stderr=terminal, check=True, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "empty")})
    os.write(terminal, b"end")
    shown = os.read(screen, 10_000)
    assert b"%|" in shown and shown.count(b"compiling for this processor") == 1


def test_the_report_shows_ids_as_text(awkward, tmp_path, open_report):
    fold(awkward, "--out", tmp_path / "out")
    page = open_report(tmp_path / "out" / "report.html")
    assert page.locator("#rnas td:first-child").all_text_contents() == IDS[:6]
    assert page.get_by_role("link", name="All reports").count() == 0  # a command has no index
