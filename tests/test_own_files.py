"""stemloop replaces only what it wrote itself, and never an input of the same run."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from helpers import CLOVERLEAF, REPOSITORY, TRNA, random_rna, rows, run_workflow, stemloop_command
from stemloop.cli import main
from stemloop.runtime.staging import UNFINISHED

HAIRPIN = "GGGGCGCAAGCCCC"
# For each command that writes a folder: its arguments, a result, and the options that take a result as input.
COMMANDS = {
    "fold": ("fold a.fa --method loop --export dbn", "structures.tsv", "--constraints out/structures.dbn"),
    "scan": ("scan a.fa", "hits.tsv", "--families out/hits.tsv"),
    "evaluate": ("evaluate a.dbn --predictors vienna_mfe", "summary.tsv", "--training out/references.tsv"),
    "embed": ("embed a.fa", "rnas.tsv", "--valid out/rnas.tsv"),
    "model3d": ("model3d h.fa --starts 1 --network none", "h.pdb", "--templates out/h.pdb"),
    "simulate": ("simulate --genes 1 --coverage 1", "genome.fa", "--transcripts out/transcripts.fa"),
    "bias-model": ("bias-model starts.tsv --networks 1", "explained.tsv", None),
}


@pytest.fixture
def here(write, tmp_path, monkeypatch):
    write("a.fa", f">t\n{TRNA}\n")
    write("h.fa", f">h\n{HAIRPIN}\n")
    write("a.dbn", f">t\n{TRNA}\n{CLOVERLEAF}\n")
    write("reads.fq", f"@r\n{TRNA.replace('U', 'T')}\n+\n{'I' * len(TRNA)}\n")
    bases = [(gene, k, base) for gene in range(5) for k, base in enumerate(random_rna(120, gene, "ACGT"))]
    write("starts.tsv", "index\ttag\tseq\tcount\n" + "".join(f"g{g}\t0\t{base}\t{k % 3}\n" for g, k, base in bases))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".snakemake" not in path.parts}


def refused(folder, command, cause, capsys):
    before = contents(folder)
    assert main(command.split()) == 1
    assert cause in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize("name", COMMANDS)
def test_foreign_files_and_inputs_survive_each_command(name, here, write, capsys):
    command, result, own_input = COMMANDS[name]
    command += " --out out" + " --threads 1" * (name != "simulate")
    write(f"out/{result}", "mine")
    refused(here, command, f"out/{result} is not the result", capsys)
    (here / "out" / result).rename(notes := here / "out/notes")
    assert main(command.split()) == 0
    if own_input:
        refused(here, f"{command} {own_input}", "is an input", capsys)
    if name != "bias-model":  # a second fit is slow, and shows nothing new
        assert main(command.split()) == 0
    with (here / "out" / result).open("a") as edited:
        edited.write("my note")
    refused(here, command, "was changed since", capsys)
    assert notes.read_text() == "mine"


def test_a_folder_of_results_keeps_the_users_files_in_it(here, write, capsys):
    fold = "fold a.fa --method loop --out out"
    assert main(f"{fold} --export bpseq dbn".split()) == 0
    mine = write("out/bpseq/mine.bpseq", "mine")
    (here / "linked").mkdir()
    (here / "linked/t.dbn").symlink_to(here / "out/structures.dbn")
    for source in ("linked", "out/../out/structures.dbn"):
        refused(here, f"{fold} --constraints {source}", "is an input", capsys)
    assert main(f"{fold} --export bpseq".split()) == main(fold.split()) == 0
    assert list(mine.parent.iterdir()) == [mine]
    assert not (here / "out/structures.dbn").exists()


def test_results_without_checksums_are_still_replaced(here, write):
    command = ["fold", "a.fa", "--method", "loop", "--out", "out"]
    main([*command, "--export", "bpseq"])
    record = json.loads((here / "out/stemloop-run.json").read_text())
    del record["sha256"]
    write("out/stemloop-run.json", json.dumps(record))
    mine = write("out/bpseq/mine.bpseq", "mine")
    assert main(command) == 0
    assert list(mine.parent.iterdir()) == [mine]


@pytest.mark.parametrize("record", ["", "[]", '{"config": 1}', "\xff{"])
def test_a_damaged_record_is_named(here, write, capsys, record):
    write("out/stemloop-run.json", record)
    refused(here, "fold a.fa --out out", "stemloop-run.json is empty or damaged", capsys)


def test_count_replaces_only_its_own_table(here, write, capsys):
    count = "count --transcripts a.fa --reads reads.fq --out"
    refused(here, f"{count} reads.fq", "is an input", capsys)
    refused(here, f"{count} a.dbn", "a.dbn was not written by stemloop", capsys)
    write("counts.tsv", "")
    assert main(f"{count} counts.tsv".split()) == main(f"{count} counts.tsv -k 20".split()) == 0
    assert len(rows(here / "counts.tsv")) == len(TRNA) - 19
    write("counts.tsv", (here / "counts.tsv").read_text().replace("\t1\n", "\t2\n"))
    refused(here, f"{count} counts.tsv", "was changed since", capsys)
    assert stemloop_command(*count.split(), "/dev/stdout").stdout.startswith("transcript\tposition")


def test_init_replaces_nothing(here, write, capsys):
    write("project/config/config.yaml", "mine")
    refused(here, "init project", "exists already", capsys)


def slow_fold(here, write):
    write("many.fa", "".join(f">r{k}\n{random_rna(400, k)}\n" for k in range(300)))
    run = subprocess.Popen([sys.executable, "-m", "stemloop", "fold", "many.fa", "--method", "vienna", "-o", "out"])
    while not (here / "out" / UNFINISHED / "work/tables/000000/structures.tsv").exists():
        assert run.poll() is None
        time.sleep(0.01)
    return run


def test_a_second_run_is_refused_and_a_killed_one_is_cleared_up(here, write):
    run = slow_fold(here, write)
    second = stemloop_command("fold", "a.fa", "--out", "out")
    run.kill()
    run.wait()
    assert "another run of stemloop is writing there" in second.stderr
    assert main(["fold", "a.fa", "--method", "loop", "--out", "out"]) == 0
    assert all(path.is_file() for path in (here / "out").iterdir())


def test_a_terminated_run_leaves_nothing(here, write):
    run = slow_fold(here, write)
    run.terminate()
    assert run.wait() == 128 + signal.SIGTERM
    assert not (here / "out").exists()


@pytest.mark.parametrize("command", ["fold a.fa --method loop", "count --transcripts a.fa --reads reads.fq"])
def test_a_write_error_names_the_path_asked_for(here, command):
    main([*command.split(), "--out", "compiled"])
    done = subprocess.run(
        [sys.executable, "-m", "stemloop", *command.split(), "--out", "new/out"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert done.stderr == "stemloop: error: new/out: it cannot be written: File too large\n"
    assert not (here / "new").exists()


def test_foreign_files_and_inputs_survive_the_workflow(here, write):
    config = {"fold": {"inputs": "a.fa", "method": "loop", "export": ["bpseq", "dbn"]}}

    def stops(cause, **changes):
        before = contents(here / "results")
        output = run_workflow(here, {"fold": config["fold"] | changes}, succeeds=False)
        assert cause in output.splitlines()[-1]
        assert contents(here / "results") == before

    for name in ("index.html", "logs/index.log"):
        mine = write(f"results/{name}", "mine")
        os.utime(mine, (0, 0))
        stops(f"results/{name} is not as a run")
        mine.unlink()
    run_workflow(here, config)
    stops("structures.dbn is an input", constraints=str(here / "results/fold/structures.dbn"))
    stops("structures.dbn is an input", constraints="results/fold/structures.dbn")
    os.utime(mine := write("mine.bpseq", "mine"), (0, 0))
    mine = mine.rename(here / "results/fold/bpseq/mine.bpseq")
    stops("bpseq/mine.bpseq is not as a run", samples=2)
    mine.unlink()
    run_workflow(here, {"fold": config["fold"] | {"samples": 2}})
    assert len(rows(here / "results/fold/samples.tsv")) == 2


def test_the_example_folds_with_the_bundled_model():
    assert "model:" not in (REPOSITORY / "config/config.yaml").read_text()
