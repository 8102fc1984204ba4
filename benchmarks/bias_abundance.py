"""Gene abundances under known bias, beside salmon's with and without its bias flags, on human transcripts."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from common import data_parser, measure
from stemloop.runtime.parallel import set_up_process

set_up_process()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402

from stemloop.bias.reference import load_models, load_sequences, prepare_reference  # noqa: E402
from stemloop.bias.simulation import Protocol, Rna, SimulatedLibrary  # noqa: E402
from stemloop.formats.annotation import transcript_from_header  # noqa: E402
from stemloop.formats.reference import read_reference  # noqa: E402
from stemloop.jobs.bias import mapping, quantifying  # noqa: E402
from stemloop.jobs.bias.options import PlacingOptions  # noqa: E402
from stemloop.jobs.bias.simulate import write_fastq  # noqa: E402

STRONG = Protocol(gc=3, hexamer=4, structure=1 / 3, three_prime=2)
BIASES = {
    "none": Protocol(),
    "linear": STRONG,
    "linear, structure with GC": replace(STRONG, structure=3),
    "irregular": replace(STRONG, form="irregular"),
}
FEWEST_FRAGMENTS = 50  # of a gene, in the library without bias
REFERENCE, INDEX, TRANSCRIPTOME = Path("reference"), Path("index"), Path("transcriptome")


def prepare(cdna, genes, first):
    """Every isoform of so many coding genes."""
    entries = [(transcript_from_header(header, len(own)), header, own) for _, header, own in read_reference(cdna)]
    coding = sorted({model.gene for model, _, _ in entries if model.biotype == "protein_coding"})
    chosen = set(coding[first :: len(coding) // genes])
    Path("cdna.fa").write_text("".join(f">{header}\n{own}\n" for model, header, own in entries if model.gene in chosen))
    prepare_reference(REFERENCE, transcripts=Path("cdna.fa"))
    mapping.build_salmon_index(REFERENCE, INDEX, 50, [], 1)
    quantifying.fold_shard(REFERENCE, Path("energies"), 0, 1, 1)
    quantifying.join_shards(REFERENCE, [Path("energies")], TRANSCRIPTOME)
    return pd.Series([model.gene for model in load_models(REFERENCE)]), [*map(Rna, load_sequences(REFERENCE))]


def estimates(library, fragments, rng, scratch):
    """Each method's TPM by transcript, and seconds."""
    (lane := scratch / "lane").mkdir()
    files = [lane / f"R{mate}.fastq.gz" for mate in range(1, 2 + library.protocol.paired)]
    write_fastq(files, library.reads(fragments, rng))
    mapped, placed, quant = scratch / "mapped", scratch / "placed", scratch / "quant.sf"
    mapping.salmon([lane], INDEX, mapped, scratch / "qc", "simulated", 200, ["--quiet"], 1)
    start = time.perf_counter()
    quantifying.place_sample([lane], mapped, REFERENCE, TRANSCRIPTOME, placed, PlacingOptions(50, 200, 0), 1)
    quantifying.quantify_sample(placed, mapped, REFERENCE, TRANSCRIPTOME, quant, scratch / "abundance", 0)
    ours = time.perf_counter() - start
    reads = ["-1", files[0], "-2", files[1]] if len(files) == 2 else ["-r", files[0], "--fldMean", 200, "--fldSD", 33]
    flags = ["--seqBias", "--gcBias", "--posBias", "--quiet", "-p", 1, "-l", "A", "-i", INDEX, "-o", scratch / "flags"]
    theirs, _ = measure("salmon", "--no-version-check", "quant", *flags, *reads)
    paths = {"salmon": next(mapped.glob("*/quant.sf")), "its flags": scratch / "flags/quant.sf", "stemloop": quant}
    tpm = {name: pd.read_csv(path, sep="\t", index_col="Name")["TPM"] for name, path in paths.items()}
    return pd.DataFrame(tpm, tpm["stemloop"].index).reset_index(drop=True), ours, theirs


def centred_logs(ratios):
    logs = np.log(ratios.clip(1e-6, 1e6))
    return logs - logs.median()


def compare(genes, rnas, fragments, seeds, biases=BIASES, layouts=(True, False)):
    rows, bases = [], sum(len(rna.bases) for rna in rnas)
    for paired in layouts:
        settings = {"paired": paired, "coverage": fragments * 100 * (1 + paired) / bases}
        libraries = {name: SimulatedLibrary(rnas, replace(bias, **settings)) for name, bias in biases.items()}
        for seed in seeds:
            rng = np.random.default_rng(seed)
            of_gene = np.exp(rng.normal(0, 1.2, genes.nunique()))[genes.factorize()[0]]
            shares = pd.Series(rng.gamma(0.3, size=len(genes)))
            abundances = of_gene * shares / shares.groupby(genes).transform("sum")
            for name, library in libraries.items():
                drawn = library.draw(abundances.to_numpy(), rng)
                with tempfile.TemporaryDirectory() as scratch:
                    tpm, ours, theirs = estimates(library, drawn, rng, Path(scratch))
                if name == "none":
                    counts = genes[drawn[0]].value_counts()
                    scored = counts.index[counts >= FEWEST_FRAGMENTS]
                    unbiased = tpm.groupby(genes).sum().loc[scored]
                tpm, truth = (own.groupby(genes).sum().loc[scored] for own in (tpm, abundances))
                errors = np.abs(np.expm1(centred_logs(tpm.div(truth, axis=0)))).median()
                changed = (centred_logs(tpm / unbiased).abs() > np.log(1.5)).mean()
                figures = pd.concat({"median error, %": 100 * errors, "falsely changed, %": 100 * changed})
                figures["seconds", "its flags"], figures["seconds", "ours"] = theirs, ours
                rows.append(figures.rename(("paired" if paired else "single", name, seed)))
                print(*rows[-1].name, *figures.round(1), sep="\t", flush=True)
    print(pd.DataFrame(rows).groupby(level=[0, 1], sort=False).mean().round(1).to_string())


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--genes", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="another value gives other genes")
    parser.add_argument("--fragments", type=int, default=400_000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    cdna = (arguments.data / "rnaseq/encode_chr19/cdna.fa.gz").resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        compare(*prepare(cdna, arguments.genes, arguments.first), arguments.fragments, arguments.seeds)
