"""How often a sample's verdicts are wrong, and how often its intervals hold the truth, on simulated human genes.

Each gene has one isoform, so salmon has nothing to decide, and is not run.
"""

from dataclasses import replace

from common import data_parser, read_batches
from stemloop.runtime.parallel import set_up_process

set_up_process()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from scipy import sparse  # noqa: E402

from stemloop.bias.abundance import Assignment  # noqa: E402
from stemloop.bias.placement import place_fragments  # noqa: E402
from stemloop.bias.quantification import quantify  # noqa: E402
from stemloop.bias.sample_verdicts import judge_genes  # noqa: E402
from stemloop.bias.simulation import Protocol, Rna, SimulatedLibrary  # noqa: E402
from stemloop.bias.transcriptome import Transcriptome, folding_energies  # noqa: E402
from stemloop.formats.annotation import transcript_from_header  # noqa: E402
from stemloop.formats.reference import read_reference  # noqa: E402
from stemloop.paths import TURNER_MODEL  # noqa: E402
from stemloop.predictors.loading import load_model  # noqa: E402

SCENARIOS = {
    "no bias": Protocol(),
    "half are duplicates": Protocol(duplicates=0.5),
    "hexamer 4": Protocol(hexamer=4),
    "GC 3": Protocol(gc=3),
    "structure 1/3": Protocol(structure=1 / 3),
    "3' 2": Protocol(three_prime=2),
}
CAUSES = {"hexamer": "hexamer", "gc": "gc", "structure": "structure", "position": "three_prime"}


def human_genes(data, count, first):
    entries = read_reference(data / "rnaseq/encode_chr19/cdna.fa.gz")
    pairs = [(transcript_from_header(header, len(own)), own) for _, header, own in entries if 1000 < len(own) < 2500]
    by_gene = list({model.gene: (model, own) for model, own in pairs if model.biotype == "protein_coding"}.values())
    models, sequences = zip(*by_gene[first :: len(by_gene) // count][:count], strict=True)
    rnas, turner = [*map(Rna, sequences)], load_model(TURNER_MODEL)
    return models, rnas, Transcriptome.of(sequences, [folding_energies(rna.bases, turner) for rna in rnas])


def one_run(models, reference, library, rng):
    fragments = library.draw(rng.lognormal(0, 0.7, len(models)), rng)
    batches = read_batches(library, fragments, rng)
    counts = np.bincount(fragments[0], minlength=len(models)) * 1.0
    plain = Assignment(counts, reference.lengths - 199.0, sparse.eye_array(len(models), format="csr"), counts)
    placed = place_fragments(batches, models, reference, plain, k=50, assumed_length=200, seed=0)
    verdicts = judge_genes(quantify(placed, reference, plain, 0).effects, 0.05).set_index("factor")
    truth = pd.Series({factor: getattr(library.protocol, key) for factor, key in CAUSES.items()})
    holds = truth.between(verdicts["low"][truth.index], verdicts["high"][truth.index])
    return pd.concat(
        {
            "called, %": 100 * (verdicts["verdict"] == "biased"),
            "interval holds, %": 100 * holds,
            "fold": verdicts["fold"][truth.index],
        }
    )


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--genes", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="another value gives other genes")
    parser.add_argument("--fragments", type=int, default=25_000)
    parser.add_argument("--runs", type=int, default=50)
    arguments = parser.parse_args()
    models, rnas, reference = human_genes(arguments.data, arguments.genes, arguments.first)
    rng, table = np.random.default_rng(arguments.first), {}
    for layout, mates in (("paired", 2), ("single", 1)):
        coverage = arguments.fragments * 100 * mates / reference.lengths.sum()
        for name, protocol in SCENARIOS.items():
            library = SimulatedLibrary(rnas, replace(protocol, paired=mates == 2, coverage=coverage))
            runs = [one_run(models, reference, library, rng) for _ in range(arguments.runs)]
            table[layout, name] = pd.DataFrame(runs).mean()
    print(pd.DataFrame(table).T.round(2).to_string())
