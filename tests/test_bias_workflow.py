"""`bias` from FASTQ to report, with the real programs."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pysam
import pytest

from helpers import REPOSITORY, naive_counts, reverse_complement, rows, rules_run, run_workflow, stemloop_command
from stemloop.formats.frames import read_frame, write_frame
from stemloop.jobs.bias.files import BiasTables, ProjectTables
from stemloop.jobs.bias.report import write_report

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("hisat2", "samtools", "fastqc", "salmon"))),
    reason="needs HISAT2, samtools, FastQC and salmon",
)
needs_star = pytest.mark.skipif(not shutil.which("STAR"), reason="needs STAR")

EXAMPLE = REPOSITORY / "resources/example"
GENOME = {"genome": str(EXAMPLE / "genome.fa"), "annotation": str(EXAMPLE / "genes.gtf")}
LEAN = dict.fromkeys(("fastqc", "cutadapt", "trimmomatic", "rseqc", "multiqc", "clustering"), False)
QUICK = "bias={umap: false, baselines: false}"  # UMAP compiles for over a minute


def lines_of(name):
    return gzip.decompress((EXAMPLE / name).read_bytes()).decode().splitlines(keepends=True)


def verdicts(folder):
    return {(row["sample"], row["factor"]): row["verdict"] for row in rows(folder / "results/bias/verdicts.tsv")}


def counts(folder, sample, transcript="SIM1.1"):
    table = [
        row for row in rows(folder / f"results/bias/samples/{sample}/kmers.tsv") if row["transcript"] == transcript
    ]
    return table[0]["kmer"] + "".join(row["kmer"][-1] for row in table[1:]), [int(row["count"]) for row in table]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    done = stemloop_command("run", "bias", "--config", QUICK, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_example_is_what_the_simulator_makes(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run([EXAMPLE / "simulate.sh", tmp_path], check=True, env=os.environ | {"PATH": path})
    assert gzip.decompress((tmp_path / "even.fastq.gz").read_bytes()).decode() == "".join(lines_of("even.fastq.gz"))


def test_the_example_finds_the_bias_that_was_simulated(example):
    assert {key for key, verdict in verdicts(example).items() if verdict != "no bias found"} == {
        ("biased", factor) for factor in ("any", "gc", "hexamer")
    }
    libraries = rows(example / "results/bias/libraries.tsv")
    assert [(row["strandedness"], row["layout"]) for row in libraries] == [
        ("reverse", "paired"),
        ("unstranded", "single"),
    ]
    tpm = [float(row["biased"]) for row in rows(example / "results/bias/matrices/gene_tpm.tsv")]
    by_salmon = [float(row["TPM"]) for row in rows(example / "results/work/bias/salmon/biased/paired/quant.sf")]
    assert np.std(tpm) < np.std(by_salmon) / 2  # the genes are equally abundant
    assert not list((example / "results/work/bias").rglob("trimmomatic/*/*.fastq.gz"))
    inferred = (example / "results/work/bias/qc/rseqc/biased/biased.infer_experiment.txt").read_text()
    assert '"1+-,1-+,2++,2--": 1.0000' in inferred
    multiqc = (example / "results/bias/multiqc.html").read_text().lower()
    assert all(
        f"mqc-module-section-{tool}" in multiqc for tool in ("fastqc", "cutadapt", "trimmomatic", "rseqc", "samtools")
    )
    assert "Nothing to be done" in stemloop_command("run", "bias", "--config", QUICK, cwd=example).stderr


def test_counts_from_the_bam_equal_a_naive_count(example):
    transcript, counted = counts(example, "biased")
    mates = {}
    for read in pysam.AlignmentFile(example / "results/bias/alignments/biased.bam"):
        if not (read.is_unmapped or read.is_secondary):
            mates.setdefault(read.query_name, []).append(read.query_sequence)
    seen = Counter(
        kmer for pair in mates.values() for kmer in {s[p : p + 50] for s in pair for p in range(len(s) - 49)}
    )
    assert counted == [
        seen[reverse_complement(transcript[p : p + 50])] for p in range(len(counted))
    ]  # a minus-strand gene


def test_coverage_lies_where_the_aligner_put_the_reads(example):
    depth = subprocess.check_output(
        ["samtools", "depth", "-G0", "-gDUP", example / "results/bias/alignments/even.bam"], text=True
    )
    theirs = {int(place) - 1: int(reads) for _, place, reads in map(str.split, depth.splitlines())}
    spans = map(str.split, (example / "results/bias/corrected/even/coverage.bedGraph").read_text().splitlines())
    ours = {place: float(value) for _, start, stop, value in spans for place in range(int(start), int(stop))}
    assert np.corrcoef([[value, theirs.get(place, 0)] for place, value in ours.items()], rowvar=False)[0, 1] > 0.99


def test_the_report_opens_with_the_verdicts_and_shows_what_is_chosen(example, open_report):
    page = open_report(example / "results/bias/report.html")
    assert page.inner_text("#finding").startswith("Bias was found in 1 of 2 samples (biased). The strongest is hexamer")
    assert "matrices/gene_tpm.tsv" in page.inner_text("#next")
    assert page.locator(".verdict b").all_text_contents() == ["biased: biased.", "even: no bias found."]
    assert "the reads are spread unevenly" in page.inner_text("#gc-finding")
    assert "random clusters of the same sizes" in page.inner_text("#cluster-finding")
    colours = page.evaluate("latent.querySelector('.plot').data.map((trace) => trace.marker.color)")
    assert len(set(colours)) == len(colours) > 8

    biased = page.inner_text("#tests")
    page.select_option("#sample", "even")
    page.select_option("#target", index=2)
    even = page.inner_text("#tests")
    assert page.evaluate("priming.querySelector('.plot').layout.yaxis.range[1]") >= np.log10(2)
    assert page.inner_text("#coverage-caption").startswith("No correction")
    assert page.inner_text("#worst").startswith("Worst region: none.")
    for move, sample, tests in ((page.go_back, "biased", biased), (page.go_forward, "even", even)):
        move()
        move()
        page.get_by_role("heading", name=f"Sample: {sample}").wait_for()
        assert (page.input_value("#sample"), page.inner_text("#tests")) == (sample, tests)


def test_the_report_fits_48_long_names_on_a_phone_and_marks_the_worst_region(example, tmp_path, open_report):
    results, names = (
        example / "results/bias",
        [f"<b>{k:02}_liver_of_a_fasted_mouse_sequenced_in_June" for k in range(48)],
    )
    tables, project = BiasTables.within(tmp_path), ProjectTables.within(tmp_path)
    for path in (*tables.named().values(), *project.named().values()):
        table = read_frame(results / path.name)
        if "sample" in table:
            table = pd.concat(table[table["sample"] == "biased"].assign(sample=name) for name in names)
        write_frame(table, path)
    region = {"sample": names[0], "transcript": rows(tables.targets)[0]["transcript"], "low": 0.1, "high": 3, "q": 0.01}
    regions = [region | {"start": 100, "end": 200, "fold": 2}, region | {"start": 500, "end": 600, "fold": 0.2}]
    write_frame(pd.DataFrame(regions), tables.regions)
    folders = [results / "samples/biased"] * len(names)
    write_report(tmp_path / "report.html", results / "stemloop-run.json", tables, project, folders)

    page = open_report(tmp_path / "report.html", width=380)
    assert page.inner_text("#finding").startswith("Bias was found in 48 of 48 samples.")
    labels = page.locator("#effects .ytick text").all_text_contents()
    assert (len(set(labels)), labels[0][:5]) == (48, "<b>00")
    assert page.inner_text("#worst").startswith("Worst region: bases 500")
    assert (page.locator("#counts .shapelayer path").count(), page.text_content("#counts .annotation")) == (2, "worst")
    assert page.evaluate("document.documentElement.scrollWidth") == 380


@needs_star
def test_star_aligns_as_many_reads_as_hisat2(example, write, tmp_path):
    write("s.csv", f"sample,fq1,fq2\nbiased,{EXAMPLE}/biased_R1.fastq.gz,{EXAMPLE}/biased_R2.fastq.gz\n")
    bam = "results/bias/alignments/biased.bam"
    run_workflow(tmp_path, {"bias": GENOME | LEAN | {"samples": "s.csv", "aligner": "star"}}, bam)
    by_star, by_hisat2 = (
        {
            (read.query_name, read.is_read1, read.reference_start)
            for read in pysam.AlignmentFile(folder / bam)
            if read.is_mapped
        }
        for folder in (tmp_path, example)
    )
    assert len(by_star & by_hisat2) > 0.9 * len(by_hisat2) > 1000


def test_lanes_bams_and_odd_names(example, write, tmp_path, open_report):
    lines, pairs = lines_of("even.fastq.gz"), f"{EXAMPLE}/biased_R1.fastq.gz,{EXAMPLE}/biased_R2.fastq.gz"
    write("my reads/$(a) é.txt", "".join(lines[:8000])), write("b.fq", "".join(lines[8000:]))
    bam = example / "results/bias/alignments/biased.bam"
    sheet = f"001,my reads/$(a) é.txt\n001,b.fq\nNA,,,{bam}\n<b>;/ x,{pairs},,forward\na.b-c,{pairs}\na.b-c,b.fq\n"
    write("s.csv", "sample,fq1,fq2,bam,strandedness\n" + sheet)
    config = {"samples": "s.csv", "count_from": "fastq", "targets": ["sim1"], "model_genes": 0}
    config |= {
        key: str(example / "results/work/bias" / name)
        for key, name in (("index", "index/genome"), ("salmon_index",) * 2)
    }
    config["extra"] = {"hisat2": "--rg 'DS:my {lane}'"}
    assert not {"bias_index", "bias_salmon_index"} & rules_run(run_workflow(tmp_path, {"bias": GENOME | LEAN | config}))
    groups = pysam.AlignmentFile(tmp_path / "results/bias/alignments/001.bam").header["RG"]
    assert [(own["ID"], own["SM"], own["DS"]) for own in groups] == [(f"001+{k}", "001", "my {lane}") for k in (1, 2)]
    totals = pd.read_csv(tmp_path / "results/bias/matrices/gene_counts.tsv", sep="\t", index_col=0).sum()
    assert totals["NA"] == pytest.approx(totals["<b>;/ x"], rel=0.01)  # the same reads, from a BAM
    assert totals["a.b-c"] == pytest.approx(totals["NA"] + len(lines) / 4 - 2000, rel=0.01)  # pairs and single reads
    assert [row["sample"] for row in rows(tmp_path / "results/bias/libraries.tsv")] == ["001", "NA", "<b>;/ x", "a.b-c"]
    transcript, counted = counts(tmp_path, "001")
    assert counted == naive_counts(transcript, [line.strip() for line in lines[1::4]], 50, "both")
    assert counts(tmp_path, "NA") == counts(example, "biased")
    notices = open_report(tmp_path / "results/bias/report.html").locator(".notice").all_text_contents()
    assert "<b>;/ x: Declared forward, but the reads are reverse, which was used." in notices


def test_a_project_grows_by_one_sample_and_its_batches_agree_once_corrected(tmp_path, open_report):
    design = "--genes 24 --isoforms 2 --gc 4 --hexamer 3 --batches 2 --abundance-spread 1.5"
    assert stemloop_command("simulate", "--out", tmp_path / "reads", *design.split()).returncode == 0
    sheet = pd.read_csv(tmp_path / "reads/samples.tsv", sep="\t").assign(Condition=["ill", "well"])
    section = {"samples": "reads/s.csv", "transcripts": "reads/transcripts.fa", "aligner": "none", "target_count": 1}
    for count in (1, 2):
        sheet[:count].to_csv(tmp_path / "reads/s.csv", index=False)
        output = run_workflow(tmp_path, {"bias": LEAN | section | {"model_genes": 0}})
    assert set(re.findall(r"wildcards: (?:sample|lane)=(\w+)", output)) == {"batch2_1"}

    results = tmp_path / "results/bias"
    called = {key for key, verdict in verdicts(tmp_path).items() if verdict == "biased" and key[1] != "any"}
    assert called == {("batch1_1", "gc"), ("batch1_1", "hexamer")}
    counts, lengths = (
        pd.read_csv(results / f"matrices/gene_{name}.tsv", sep="\t", index_col=0) for name in ("counts", "lengths")
    )
    before, after = (np.log(own["batch1_1"] / own["batch2_1"]).std() for own in (counts, counts / lengths))
    assert after < before / 3
    quant = pd.read_csv(results / "quant/batch1_1/quant.sf", sep="\t")
    assert [*quant] == ["Name", "Length", "EffectiveLength", "TPM", "NumReads"]
    density = quant["NumReads"] / quant["EffectiveLength"]
    assert quant["TPM"].to_numpy() == pytest.approx(1e6 * density / density.sum(), rel=1e-3, abs=1)
    notices = open_report(results / "report.html").locator(".notice").all_text_contents()
    assert notices[0].startswith("Bias is confounded with condition: the groups differ in the effect of hexamer")


@pytest.mark.slow
def test_the_example_with_umap_and_the_baselines(tmp_path, open_report):
    assert stemloop_command("run", "bias", cwd=tmp_path).returncode == 0
    assert "UMAP 1" in open_report(tmp_path / "results/bias/report.html").locator("#latent").text_content()


def test_thin_samples_against_transcripts_alone(write, tmp_path, open_report):
    reads = lines_of("even.fastq.gz")
    write("t.fa", f">short\n{reads[1]}>silent\n{'ACGGT' * 40}\n"), write("few.fq", "".join(reads[:40]))
    write("s.csv", "sample,fq1\nfew,few.fq\n")
    config = {"samples": "s.csv", "transcripts": "t.fa", "aligner": "none", "targets": ["short", "silent"]}
    run_workflow(tmp_path, {"bias": LEAN | config})
    assert set(verdicts(tmp_path).values()) == {"too thin to test"}
    page = open_report(tmp_path / "results/bias/report.html")
    page.locator("#target").select_option("silent")
    assert page.locator(".verdict b").text_content() == "few: too thin to test."


def test_spike_ins_are_counted_whole(write, tmp_path, open_report):
    template, rng = "AAAAGGCNTTNAGCTANGGCCNTTACGANAAAA", np.random.default_rng(0)
    variants = [template.replace("N", "{}").format(*bases) for bases in product("ACGT", repeat=5)]
    copies = [rng.poisson(8 * 1.3 ** (variant.count("G") + variant.count("C") - 13)) for variant in variants]
    reads = [f"TT{variant}G" for variant, n in zip(variants, copies, strict=True) for _ in range(n)]
    reads = [reverse_complement(read) if k % 2 else read for k, read in enumerate(reads)] + [variants[0][1:]]
    (
        write("r.fq", "".join(f"@r\n{read}\n+\n{'I' * len(read)}\n" for read in reads)),
        write("s.csv", "sample,fq1\npool,r.fq\n"),
    )
    run_workflow(
        tmp_path,
        {
            "bias": LEAN
            | {"samples": "s.csv", "spike_in": template, "clustering": True, "umap": False, "baselines": False}
        },
    )
    assert [int(row["count"]) for row in rows(tmp_path / "results/bias/samples/pool/kmers.tsv")] == copies
    assert [verdicts(tmp_path)["pool", factor] for factor in ("gc", "structure")] == ["biased", "no bias found"]
    assert open_report(tmp_path / "results/bias/report.html").locator(".plot:visible").count() == 7


@pytest.mark.parametrize(
    ("reads", "change", "cause"),
    [
        ("cut.fq.gz", {}, "sample 'x': cut.fq.gz: the compressed data is truncated"),
        ("even.fq", {"k": 80}, "sample 'x': all 50 reads are shorter than k = 80"),
        ("even.fq", {"targets": ["SIM9"]}, "no gene or transcript 'SIM9'"),
        ("junk.fq", {}, "sample 'x': only 0 of 50 reads aligned"),
        ("even.fq", {"umi": "name"}, "the name 'r0000000001' does not end in a UMI"),
        ("even.fq", {"index": "."}, "bias.index: . has no indexes of hisat2"),
    ],
)
def test_bad_input_stops_early(write, tmp_path, reads, change, cause):
    write("cut.fq.gz", (EXAMPLE / "even.fastq.gz").read_bytes()[:5000])
    write("even.fq", "".join(lines_of("even.fastq.gz")[:200]))
    write("junk.fq", f"@r\n{'ACCGT' * 15}\n+\n{'I' * 75}\n" * 50)
    write("s.csv", f"sample,fq1\nx,{reads}\n")
    assert cause in run_workflow(tmp_path, {"bias": GENOME | LEAN | {"samples": "s.csv"} | change}, succeeds=False)
    assert not (tmp_path / "results/work/bias/panel.pickle").exists()
