"""The frame, through the real Snakemake."""

import json
import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress

import stemloop
from helpers import REPOSITORY, TRNA, random_rna, rows, rules_run, run_workflow, stemloop_command
from stemloop.jobs.fold.files import FoldTables
from stemloop.runtime.resources import needs


def test_scattered_fold_equals_the_command_and_reruns_only_what_changed(write, tmp_path):
    rnas = write("my $odd rnas/é.fa", "".join(f">r{k}\n{random_rna(60, k)}\n" for k in range(6)))
    config = {"seed": 7, "fold": {"inputs": "my $odd rnas", "shard_bases": 180, "export": ["bpseq"]}}
    assert f"Report: {tmp_path}/results/fold/report.html" in run_workflow(tmp_path, config)
    assert len(list((tmp_path / "results/work/fold/tables").iterdir())) == 2
    assert {path.name for path in (tmp_path / "results").iterdir()} == {"fold", "logs", "work", "index.html"}
    stemloop_command("fold", rnas, "--out", tmp_path / "direct", "--seed", 7)
    for name in FoldTables().named().values():
        assert (tmp_path / "results/fold" / name).read_bytes() == (tmp_path / "direct" / name).read_bytes()
    record = json.loads((tmp_path / "results/fold/stemloop-run.json").read_text())
    assert (record["config"]["seed"], record["config"]["fold"]["window"]) == (7, 1000)
    assert record["versions"]["stemloop"] == stemloop.__version__

    assert "Nothing to be done" in run_workflow(tmp_path, config)
    config["fold"]["samples"] = 2
    rerun = rules_run(run_workflow(tmp_path, config))
    assert "fold_shard" in rerun
    assert "fold_split" not in rerun
    assert len(rows(tmp_path / "results/fold/samples.tsv")) == 12


def test_the_console_shows_findings_and_warnings_and_the_log_keeps_the_rest(write, tmp_path):
    write("t.fa", f">t\n{TRNA}\n>t\n{random_rna(40, 0)}\n")
    write("my.yaml", "fold: {inputs: ., method: loop}\n")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 200))
    command = [sys.executable, "-m", "stemloop", "run", "--configfile", "my.yaml"]
    run, printed = subprocess.Popen(command, cwd=tmp_path, stdout=terminal, stderr=terminal), b""
    os.close(terminal)
    with suppress(OSError):  # as the last writer closes the terminal
        while True:
            printed += os.read(screen, 100_000)
    shown = printed.decode()
    assert run.wait() == 0
    assert shown.count("\n") <= 20
    for part in ("%|", "repeated id(s) got a number", "fold: Folded 2 RNAs", f"{tmp_path}/results/fold/report.html"):
        assert part in shown
    assert "fold_shard" in rules_run((tmp_path / re.search(r"Full log: (\S+)", shown)[1]).read_text())

    # The inputs are the working directory, which now holds results too.
    assert "Nothing to be done" in stemloop_command("run", "--configfile", "my.yaml", cwd=tmp_path).stderr
    write("t.fa", ">p53\nMEEPQSDPSV\n")
    failed = stemloop_command("run", "--configfile", "my.yaml", cwd=tmp_path)
    cause, log = failed.stderr.splitlines()[-2:]
    assert failed.returncode == 1
    assert re.fullmatch(r"stemloop: error: t.fa: record 'p53'.*\(log: results/logs/fold/split.log\)", cause)
    assert log.startswith("Full log: ")


def test_plain_snakemake_runs_only_the_given_sections(write, tmp_path):
    config = write("mine.yaml", f"fold:\n  inputs: {write('t.fa', TRNA)}\n")
    command = [sys.executable, "-m", "snakemake", "-n", "--configfile", config]
    planned = rules_run(subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=True).stdout)
    assert {rule.partition("_")[0] for rule in planned} == {"fold", "index"}


def test_a_section_takes_anothers_model(write, tmp_path, open_report):
    known = stemloop.fold([random_rna(50, k, "ACGUGC") for k in range(60)], method="loop")
    write("known.dbn", "".join(f">{rna.id}\n{rna.sequence}\n{rna.structure}\n" for rna in known))
    run_workflow(
        tmp_path, {"fit_loop": {"data": "known.dbn", "steps": 40}, "fold": {"inputs": "known.dbn", "model": "fit_loop"}}
    )
    own = stemloop.fold(known[0].sequence, model=tmp_path / "results/fit_loop/loop.safetensors")[0]
    confidence = rows(tmp_path / "results/fold/structures.tsv")[0]["confidence"]
    assert confidence == f"{own.confidence:.4f}" != f"{known[0].confidence:.4f}"
    assert open_report(tmp_path / "results/fit_loop/report.html").locator(".plot").count() == 3


def test_errors_reach_the_last_lines(write, tmp_path):
    write("p.fa", ">p53\nMEEPQSDPSV\n")
    output = run_workflow(tmp_path, {"fold": {"inputs": "p.fa"}}, succeeds=False)
    assert "p.fa: record 'p53'" in "".join(output.splitlines()[-6:])
    assert not (tmp_path / "results/fold").exists()
    output = run_workflow(tmp_path, {"fold": {"input": "p.fa"}}, succeeds=False)
    assert output.endswith("\nstemloop: error: fold: unknown key 'input'; did you mean 'inputs'?\n")
    write("twice.yaml", "fold:\n  inputs: p.fa\n  inputs: q.fa\n")
    assert "line 3 repeats the key" in stemloop_command("run", "--configfile", "twice.yaml", cwd=tmp_path).stderr


def test_every_rule_has_an_environment_a_log_threads_and_resources():
    text = "".join(path.read_text() for path in (REPOSITORY / "workflow/rules").glob("*.smk"))
    jobs = [rule for rule in re.split(r"^ *(?:rule|checkpoint)\b.*:$", text, flags=re.MULTILINE) if "output:" in rule]
    assert len(jobs) > 5
    for rule in jobs:
        assert all(word in rule for word in ("conda:", "log:", "threads:", "mem_mb=")), rule
        assert "needs(" in rule or "runtime=growing(" in rule, rule


def test_resources_grow_with_the_input_and_each_retry(write):
    files = [write("lane/R1.fq", b"x" * 3_000_000).parent, write("genome.fa", b"x" * 1_000_000), "not made yet"]
    asked = needs(mem_mb=1000, mem_per_mb=50, minutes=10, minutes_per_mb=2)
    assert [asked[name](None, files, attempt) for name in ("mem_mb", "runtime") for attempt in (1, 2)] == [
        1200,
        2400,
        18,
        36,
    ]
