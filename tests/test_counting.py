"""k-mer counts, against a naive counter and against Jellyfish."""

import gzip
import shutil
import subprocess
from collections import Counter
from itertools import product

import numpy as np
import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import naive_counts, reverse_complement, rows, simulate_reads
from stemloop.bias.alignments import read_bam
from stemloop.bias.kmers import NO_READS, Reads, build_index, count_kmers, stranded_counts
from stemloop.bias.random_genome import random_sequence
from stemloop.cli import main

STRANDS = ("forward", "reverse", "both")
TRANSCRIPT = random_sequence(400, np.random.default_rng(0))
PAIRS = simulate_reads(
    [TRANSCRIPT], np.random.default_rng(1), fragment_length=130, strandedness="unstranded", error_rate=0.01
)
READS = [first for first, _ in PAIRS]


def fastq(reads, suffix=""):
    return "".join(f"@r{k}{suffix}\n{read}\n+\n{'@' * len(read)}\n" for k, read in enumerate(reads))


@pytest.fixture
def count(write, tmp_path):
    def run(*options, transcripts=None):
        out = tmp_path / "counts.tsv"
        transcripts = transcripts or write("t.fa", f">t one\n{TRANSCRIPT.lower().replace('t', 'u')}\n")
        status = main(["count", "--transcripts", str(transcripts), "--out", str(out), *map(str, options)])
        assert out.exists() == (status == 0)
        return rows(out) if status == 0 else None

    return run


def column(table):
    return [int(row["count"]) for row in table]


@given(st.integers(0, 10_000), st.sampled_from([1, 4, 12, 17, 33, 50, 70]), st.sampled_from(["ACGT", "AT", "AAAAACN"]))
def test_counts_equal_a_naive_counters(seed, k, letters):
    rng = np.random.default_rng(seed)
    unit = "".join(rng.choice(list(letters), 90))
    transcripts = [unit + unit[:80], unit[10:] + reverse_complement(unit), "ACG"]
    reads = []
    for source in rng.choice([*transcripts, *map(reverse_complement, transcripts)], 30):
        read = list(source[rng.integers(60) :][: rng.integers(140)])
        for place in rng.integers(200, size=2):
            read[place : place + 1] = rng.choice(list("ACGTN"))
        reads.append("".join(read))
    index = build_index(transcripts, k)
    counts = np.zeros(len(index.text), np.int64)
    count_kmers(index, Reads.of(reads), NO_READS, True, counts)
    for number, transcript in enumerate(transcripts):
        for strand in STRANDS:
            assert stranded_counts(index, counts, number, strand).tolist() == naive_counts(transcript, reads, k, strand)


@pytest.mark.parametrize(
    "content",
    [
        fastq(READS),
        fastq(READS).lower(),
        fastq(READS).replace("\n", "\r\n"),
        fastq(READS).strip(),
        fastq(READS) + "\n\n",
        fastq(["", "ACGT", *READS]),
        gzip.compress(fastq(READS[:9]).encode(), mtime=0) + gzip.compress(fastq(READS[9:]).encode(), mtime=0),
    ],
    ids=range(7),
)
def test_fastq_as_it_comes(write, count, content):
    table = count("--reads", write("r.fq", content), "--strand", "reverse")
    assert column(table) == naive_counts(TRANSCRIPT, READS, 50, "reverse")
    assert [table[7][key] for key in ("transcript", "position", "kmer")] == ["t", "8", TRANSCRIPT[7:57]]


def test_files_add_up_across_blocks_and_threads(write, count):
    files = [write(f"{k}.fq", fastq(READS * 150)) for k in range(3)]
    assert column(count("--reads", *files, "--threads", 2)) == [
        450 * n for n in naive_counts(TRANSCRIPT, READS, 50, "both")
    ]


def test_mates_that_overlap_count_once(write, count):
    files = [write(f"{mate}.fq", fastq([pair[mate] for pair in PAIRS], f"/{mate + 1}")) for mate in (0, 1)]
    expected = [sum(TRANSCRIPT[p : p + 50] in f"{a} {reverse_complement(b)}" for a, b in PAIRS) for p in range(351)]
    assert column(count("--reads", files[0], "--mates", files[1], "--strand", "forward")) == expected


def test_mates_that_overlap_can_count_twice():
    index, reads, mates = build_index([TRANSCRIPT], 50), *zip(*PAIRS, strict=True)
    counts = np.zeros(len(index.text), np.int64)
    count_kmers(index, Reads.of(reads), Reads.of(mates), False, counts)
    expected = naive_counts(TRANSCRIPT, [*reads, *map(reverse_complement, mates)], 50, "forward")
    assert stranded_counts(index, counts, 0, "forward").tolist() == expected


@pytest.mark.parametrize(
    ("change", "samtools_options"),
    [
        ({}, ["-F", "0x904"]),
        ({"primary_only": False}, ["-F", "0x4"]),
        ({"keep_duplicates": False}, ["-F", "0xD04"]),
        ({"keep_multimappers": False}, ["-F", "0x904", "-d", "NH:1"]),
    ],
)
def test_alignments_are_filtered_as_samtools_does(write, change, samtools_options):
    kinds = product((0, 0x4, 0x100, 0x400, 0x800), (1, 2))
    lines = [
        f"r{k}\t{flag}\tt\t{k + 1}\t60\t30M\t*\t0\t0\t{TRANSCRIPT[k : k + 30]}\t*\tNH:i:{places}\n"
        for k, (flag, places) in enumerate(kinds)
    ]
    sam = write("reads.sam", "".join([f"@SQ\tSN:t\tLN:{len(TRANSCRIPT)}\n", *lines]))
    ((reads, _),) = read_bam(
        sam, 1, **{"primary_only": True, "keep_duplicates": True, "keep_multimappers": True} | change
    )
    shown = pysam.view(*samtools_options, str(sam)).splitlines()
    assert reads.letters.tobytes().decode() == "".join(line.split("\t")[9] for line in shown)


@pytest.mark.parametrize(
    ("reads", "mates", "cause"),
    [
        (gzip.compress(fastq(READS).encode(), mtime=0)[:-200], None, "truncated"),
        (fastq(READS)[:-30], None, "cut short"),
        (fastq(["ACGT"] * 3), None, "all 3 reads are shorter than k"),
        ("", None, "no reads"),
        (">a\nACGT\n", None, "FASTQ"),
        (fastq(READS), fastq(READS[:-1]), "unequal"),
        (fastq(READS), fastq(READS, "x"), "different names"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("threads", [1, 2])
def test_bad_reads_are_refused(write, count, capsys, reads, mates, cause, threads):
    options = ["--mates", write("mates.fq", mates)] if mates else []
    assert count("--reads", write("bad.fq", reads), *options, "--threads", threads) is None
    (message,) = capsys.readouterr().err.splitlines()
    assert "bad.fq" in message
    assert cause in message


@pytest.mark.skipif(not shutil.which("jellyfish"), reason="needs Jellyfish")
def test_counts_equal_jellyfishs(write, count, tmp_path):
    reads, database = write("r.fq", fastq(READS)), tmp_path / "db.jf"
    subprocess.run(["jellyfish", "count", "-C", "-m50", "-s1M", "-o", database, reads], check=True)
    said = subprocess.check_output(
        ["jellyfish", "query", "-s", write("q.fa", f">t\n{TRANSCRIPT}\n"), database], text=True
    )
    assert column(count("--reads", reads)) == [int(line.split()[1]) for line in said.splitlines()]


def test_real_reads(data, count):
    folder = data / "rnaseq" / "deep"
    reads = gzip.decompress((folder / "SRR446027_R1.fastq.gz").read_bytes()).decode().splitlines()[1::4]
    seen = Counter(read[p : p + 50] for read in reads for p in range(len(read) - 49))
    table = count("--reads", folder / "SRR446027_R1.fastq.gz", transcripts=folder / "transcripts.fa.gz")
    assert column(table) == [seen[row["kmer"]] + seen[reverse_complement(row["kmer"])] for row in table]
    assert sum(column(table)) > 100_000
