"""CD-HIT-EST and BLASTN. Both get numbers for names, since they cut or parse real ones."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stemloop.runtime.programs import run

_TO_DNA = str.maketrans("URYSWKMBDHVIPX", "T" + "N" * 13)
_HOLDOUT_COVERAGE = 0.8  # the share of the shorter sequence that a hit must span
# Words of 8 take five times as long, for under 1% fewer clusters. The exact audit finds what these miss.
_WORD_LENGTH = 10


def _write_fasta(path: Path, sequences: Sequence[str]) -> Path:
    path.write_text(
        "".join(f">s{number}\n{sequence.translate(_TO_DNA)}\n" for number, sequence in enumerate(sequences))
    )
    return path


def cd_hit_representatives(sequences: Sequence[str], identity: float, scratch: Path, threads: int) -> NDArray[np.int64]:
    """Each sequence's representative. One that CD-HIT leaves out stands for itself."""
    source = _write_fasta(scratch / "all.fa", sequences)
    clusters = scratch / "clusters"
    # -r 0: an RNA is not its reverse complement. -d 0: whole names. -M 0: the job's memory is Snakemake's to limit.
    options = ["-c", identity, "-n", _WORD_LENGTH, "-r", 0, "-d", 0, "-M", 0, "-T", threads]
    run(["cd-hit-est", "-i", source, "-o", clusters, *options])
    representatives = np.arange(len(sequences))
    for cluster in clusters.with_suffix(".clstr").read_text().split(">Cluster")[1:]:
        (leader,) = re.findall(r">s(\d+)\.\.\. \*", cluster)
        representatives[[*map(int, re.findall(r">s(\d+)\.\.\.", cluster))]] = int(leader)
    return representatives


def blast_matches(
    queries: Sequence[str], holdout: Sequence[str], identity: float, scratch: Path, threads: int
) -> dict[int, int]:
    """For each query that has one, a holdout RNA that aligns at the identity over 80% of the shorter of the two."""
    database = _write_fasta(scratch / "holdout.fa", holdout)
    hits = scratch / "hits.tsv"
    run(["makeblastdb", "-dbtype", "nucl", "-in", database])
    search = ["-task", "blastn", "-strand", "plus", "-dust", "no", "-evalue", 10, "-perc_identity", 100 * identity]
    report = [
        "-max_target_seqs",
        max(len(holdout), 5),
        "-outfmt",
        "6 qseqid stitle qstart qend sstart send",
        "-out",
        hits,
    ]
    run(
        [
            "blastn",
            "-query",
            _write_fasta(scratch / "queries.fa", queries),
            "-db",
            database,
            "-num_threads",
            threads,
            *search,
            *report,
        ]
    )
    matches: dict[int, int] = {}
    with hits.open() as lines:
        for line in lines:
            query, subject, *ends = map(int, re.findall(r"\d+", line))
            length, start, stop = min((len(queries[query]), *ends[:2]), (len(holdout[subject]), *ends[2:]))
            if stop - start + 1 >= _HOLDOUT_COVERAGE * length:
                matches.setdefault(query, subject)
    return matches
