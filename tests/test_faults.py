"""Kills, full disks and failing tools, through the real workflow."""

import gzip
import os
import resource
import signal
import subprocess
import sys
import time

import pysam
import pytest
import yaml

from helpers import REPOSITORY, run_workflow

EXAMPLE = REPOSITORY / "resources/example"
BAM = "results/bias/alignments/s.bam"
ENCODER = "results/pretrain/encoder.safetensors"
CONFIG = {
    "annotate": {"inputs": str(EXAMPLE / "families.tsv"), "members": ["loop"], "shard_bases": 9000},
    "pretrain": {"data": "annotate", "layers": 1, "width": 12, "steps": 150, "batch": 2, "validate_every": 10},
    "bias": {
        "samples": "samples.tsv",
        "genome": str(EXAMPLE / "genome.fa"),
        "annotation": str(EXAMPLE / "genes.gtf"),
        "cutadapt": False,
        "trimmomatic": False,
    },
}


def project(folder):
    folder.mkdir(exist_ok=True)
    (folder / "samples.tsv").write_text(f"sample\tfq1\ns\t{EXAMPLE / 'even.fastq.gz'}\n")
    (folder / "my.yaml").write_text(yaml.safe_dump(CONFIG))
    return folder


def start(folder, target, **settings):
    command = [sys.executable, "-m", "stemloop", "run", target, "--configfile", "my.yaml"]
    return subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **settings
    )


def kill_at(folder, target, sign):
    """As a power cut would: every process at once, as soon as the file `sign` appears."""
    run = start(folder, target, start_new_session=True)
    while not (folder / sign).exists():
        assert run.poll() is None, run.stdout.read()
        time.sleep(0.005)
    os.killpg(run.pid, signal.SIGKILL)
    run.communicate()
    assert not (folder / target).exists()
    run_workflow(folder, CONFIG, "--unlock")


@pytest.mark.slow
def test_killed_runs_resume_to_the_same_results(tmp_path):
    whole, broken = project(tmp_path / "whole"), project(tmp_path / "broken")
    run_workflow(whole, CONFIG, ENCODER, BAM)
    kill_at(broken, BAM, "results/work/bias/aligned/s+1.bam")
    kill_at(broken, ENCODER, "results/annotate/shards/000001.tsv.gz")
    kill_at(broken, ENCODER, "results/work/pretrain/corpus.checkpoint")

    checkpoint = broken / "results/work/pretrain/corpus.checkpoint"
    saved = checkpoint.read_bytes()
    checkpoint.write_bytes(saved[:-4] + b"oops")
    assert "corpus.checkpoint: the checkpoint is damaged" in run_workflow(broken, CONFIG, ENCODER, succeeds=False)
    assert not (broken / ENCODER).exists()
    checkpoint.write_bytes(saved)

    run_workflow(broken, CONFIG, ENCODER, BAM)
    assert "resuming after step" in (broken / "results/logs/pretrain/fit.log").read_text()
    for name in (ENCODER, "results/pretrain/curves.tsv", "results/annotate/structures.tsv.gz"):
        assert (broken / name).read_bytes() == (whole / name).read_bytes()
    reads = [sorted(map(str, pysam.AlignmentFile(folder / BAM))) for folder in (whole, broken)]
    assert reads[0] == reads[1] != []


def test_a_disk_that_fills_leaves_no_result(tmp_path):
    (tmp_path / "many.fa.gz").write_bytes(gzip.compress((EXAMPLE / "rnas.fasta").read_bytes() * 2000))
    (tmp_path / "my.yaml").write_text(
        yaml.safe_dump({"pretrain": {"data": "many.fa.gz", "valid": str(EXAMPLE / "tar.fasta")}})
    )
    run = start(tmp_path, "pretrain", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)))
    assert "stemloop: error: [Errno 27] File too large" in run.communicate()[0]
    assert not (tmp_path / "results/work/pretrain/corpus").exists()


def test_a_failing_tool_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    name = "hisat2-build"  # the real one, given an option that it refuses
    (tmp_path / "bin").mkdir()
    wrapper = tmp_path / "bin" / name
    wrapper.write_text(f'#!/bin/sh\nPATH="{os.environ["PATH"]}" exec {name} --no-such-option "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")
    output = run_workflow(project(tmp_path), CONFIG, "results/work/bias/index", succeeds=False)
    assert f"stemloop: error: {name} failed with status 1" in output
    assert not (tmp_path / "results/work/bias/index").exists()
