"""VAE-GMM with our schedule and the authors', on transcripts of GAPDH's size; then on 65,536 spike-ins.

Run it with OMP_NUM_THREADS=1, as the workflow does.
"""

import resource
import time

import numpy as np

from common import data_parser
from stemloop.bias.clustering import cluster_kmers, mixture_labels, one_hot
from stemloop.bias.spike_ins import spike_in_panel
from stemloop.formats.alphabet import encode
from stemloop.formats.reference import read_reference
from stemloop.models.kmer_vae import fit_vae

TEMPLATE = "GATCNTTGACNGGCATNCCTAGNATGCANGTCCANTAGGCNTCAGTNACG"


def vae_gmm(kmers, schedule):
    start = time.perf_counter()
    fitted = fit_vae(kmers, 2, schedule, 0)
    mixture_labels(fitted.model.latent_means(kmers), 20, 0)
    return time.perf_counter() - start, fitted.held_out_loss


source = data_parser(__doc__).parse_args().data / "rnaseq/encode_chr19/cdna.fa.gz"
chosen = [(name, sequence) for name, _, sequence in read_reference(source) if 1240 <= len(sequence) <= 1300][7::20][:6]
print("transcript", "fast s", "paper s", "ratio", "fast loss", "paper loss", sep="\t")
for name, sequence in chosen:
    kmers = one_hot(np.lib.stride_tricks.sliding_window_view(encode(sequence), 50))
    vae_gmm(kmers[:100], "fast")  # loads what PyTorch loads on first use
    (fast, fast_loss), (paper, paper_loss) = vae_gmm(kmers, "fast"), vae_gmm(kmers, "paper")
    print(name, *(f"{value:.2f}" for value in (fast, paper, paper / fast, fast_loss, paper_loss)), sep="\t", flush=True)

variants, start = spike_in_panel(TEMPLATE).sequences, time.perf_counter()
cluster_kmers(variants, clusters=1000, latent_dimensions=2, vae_schedule="fast", baselines=False, umap=False, seed=0)
memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(f"{len(variants):,} spike-ins, 1,000 clusters: {time.perf_counter() - start:.0f} s, {memory:.0f} MB")
