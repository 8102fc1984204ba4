"""`bias` on real reads: its verdicts without each gene, its correction of held-out reads, and how samples agree."""

import gzip
import json
import os
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from common import STEMLOOP, data_parser, measure, write_table
from stemloop.runtime.parallel import set_up_process

set_up_process()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from scipy.stats import variation  # noqa: E402

from stemloop.bias.placement import Placed  # noqa: E402
from stemloop.bias.quantification import quantify  # noqa: E402
from stemloop.bias.reference import load_models  # noqa: E402
from stemloop.bias.salmon import read_salmon  # noqa: E402
from stemloop.bias.sample_verdicts import judge_genes, shared_genes  # noqa: E402
from stemloop.bias.transcriptome import Transcriptome  # noqa: E402
from stemloop.jobs.bias.records import SampleAbundance  # noqa: E402
from stemloop.runtime.stored import restore  # noqa: E402

REFERENCES = {
    "airway": {"genome": "genome.fa.gz", "annotation": "genes.gtf.gz"},
    "encode_chr19": {"transcripts": "cdna.fa.gz"},
    "arabidopsis": {"genome": "genome.fa.gz", "annotation": "genes.gff3.gz"},
}
LEAN = dict.fromkeys(("fastqc", "trimmomatic", "rseqc", "multiqc", "clustering"), False) | {"aligner": "none"}
WORK, RESULTS = Path("results/work/bias"), Path("results/bias")
GENES_DROPPED = 3  # the deepest, each with a whole new fit
FEWEST_READS = 50


def run(source, name):
    """Each sample whole, and as its odd and its even reads."""
    samples, rows = {}, []
    for first in sorted(source.glob("*_R1.fastq.gz")):
        sample = first.name.removesuffix("_R1.fastq.gz")
        samples[sample] = sorted(source.glob(f"{sample}_R?.fastq.gz"))
    halves = {f"{sample}.{half}": [] for sample in samples for half in (0, 1)}
    for sample, files in samples.items():
        for file in files:
            lines = gzip.decompress(file.read_bytes()).splitlines(keepends=True)
            for half in (0, 1):
                halves[f"{sample}.{half}"].append(path := Path(f"{half}.{file.stem}"))
                if not path.exists():
                    path.write_bytes(b"".join(line for k, line in enumerate(lines) if k // 4 % 2 == half))
    for sample, files in (samples | halves).items():
        rows.append(dict(zip(("sample", "fq1", "fq2"), map(str, [sample, *files, ""]), strict=False)))
    write_table(Path("samples.tsv"), rows)
    section = LEAN | {key: str(source / file) for key, file in REFERENCES[name].items()} | {"samples": "samples.tsv"}
    Path("config.json").write_text(json.dumps({"bias": section}))
    measure(
        *STEMLOOP,
        "run",
        *(RESULTS / "corrected" / half for half in halves),
        *(WORK / f"abundances/{own}.pickle" for own in samples),
        "--configfile",
        "config.json",
    )
    return samples


def verdicts(samples, models):
    reference = Transcriptome.load(WORK / "transcriptome")
    effects = {own: restore(WORK / f"abundances/{own}.pickle", SampleAbundance).effects for own in samples}
    shared = shared_genes(pd.concat(effects, names=["sample"]).reset_index(level=0))
    changes = []
    for sample, own in effects.items():
        whole = judge_genes(own[own["gene"].isin(shared)], 0.05)
        print(sample, whole.round(3).to_string(), sep="\n")
        placed, mapped = (
            restore(WORK / f"placed/{sample}.pickle", Placed),
            read_salmon(WORK / "salmon" / sample, models),
        )
        owners = placed.rnas.owners(placed.ends[:, 0])
        rest = dict.fromkeys(shared, own)
        for gene in np.argsort(-np.bincount(owners))[:GENES_DROPPED]:
            rest[placed.genes[gene]] = quantify(
                replace(placed, ends=placed.ends[owners != gene]), reference, mapped, 0
            ).effects
        for gene, others in rest.items():
            after = judge_genes(others[others["gene"].isin(shared.difference([gene]))], 0.05)
            changes += [" <> ".join(sorted({*pair})) for pair in zip(whole["verdict"], after["verdict"], strict=True)]
    print("verdicts with each gene dropped:", pd.Series(changes).value_counts().to_dict())


def roughness(samples):
    """The weights from one half of the reads, on the other half."""
    ratios = []
    for sample in samples:
        halves = [pd.read_csv(RESULTS / f"corrected/{sample}.{half}/corrected.tsv", sep="\t") for half in (0, 1)]
        for learnt, held in (halves, halves[::-1]):
            for _, rows in held.groupby("transcript"):
                starts = rows[["sense_starts", "antisense_starts"]].to_numpy()
                weights = learnt.loc[rows.index, ["sense_weight", "antisense_weight"]].to_numpy()
                if starts.any():
                    reach = np.ones(round(rows["coverage"].sum() / starts.sum()))
                    spread = [
                        np.convolve(own[:, 0], reach)[: len(own)] + np.convolve(own[:, 1], reach)[-len(own) :]
                        for own in (starts, starts * weights)
                    ]
                    ratios.append(variation(spread[1]) / variation(spread[0]))
    ratios = np.array(ratios)
    print(f"held-out roughness is {ratios.mean():.3f} of what it was: of {len(ratios)} targets,", end=" ")
    print(f"{(ratios < 0.999).sum()} are smoother and {(ratios > 1.001).sum()} rougher, at worst {ratios.max():.3f}")


def agreement(samples, models):
    genes, tables = pd.Series({model.id: model.gene for model in models}), {}
    for sample, files in samples.items():
        reads = ["-1", files[0], "-2", files[1]] if len(files) == 2 else ["-r", files[0], "--fldMean", 200]
        flags = ["--seqBias", "--gcBias", "--posBias", "-q", "-l", "A", "-i", WORK / "salmon_index", "-o", sample]
        measure("salmon", "--no-version-check", "quant", *flags, *reads)
        plain = next((WORK / "salmon" / sample).glob("*/"))
        for method, folder in (
            ("salmon", plain),
            ("its flags", Path(sample)),
            ("stemloop", RESULTS / "quant" / sample),
        ):
            tables[method, sample] = pd.read_csv(folder / "quant.sf", sep="\t", index_col="Name").groupby(genes).sum()
    for pair in combinations(samples, 2):
        scored = np.all([tables["salmon", own]["NumReads"] >= FEWEST_READS for own in pair], axis=0)
        print(*pair, f"{scored.sum()} genes differ by a median of", end="")
        for method in ("salmon", "its flags", "stemloop"):
            logs = np.log2((tables[method, pair[0]]["TPM"] / tables[method, pair[1]]["TPM"])[scored])
            print(f" {(logs - logs.median()).abs().median():.3f} ({method})", end="")
        print(" log2")


parser = data_parser(__doc__)
parser.add_argument("folder", type=Path, help="for the runs")
parser.add_argument("--sets", nargs="+", default=list(REFERENCES))
arguments = parser.parse_args()
data, top = arguments.data.resolve(), arguments.folder.resolve()
for name in arguments.sets:
    (top / name).mkdir(parents=True, exist_ok=True)
    os.chdir(top / name)
    samples = run(data / "rnaseq" / name, name)
    models = load_models(WORK / "reference")
    verdicts(samples, models)
    roughness(samples)
    agreement(samples, models)
