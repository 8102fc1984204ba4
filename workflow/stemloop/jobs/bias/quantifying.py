"""`bias`, from the reference and salmon's assignment to each sample's corrected abundances."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from stemloop.bias.fastq import read_fastq
from stemloop.bias.gene_coverage import gene_body
from stemloop.bias.placement import Placed, place_fragments
from stemloop.bias.quantification import quantify
from stemloop.bias.reference import load_models, load_sequences
from stemloop.bias.salmon import read_salmon, write_quant
from stemloop.bias.transcriptome import Transcriptome, folding_energies
from stemloop.formats.alphabet import encode
from stemloop.jobs.bias.options import PlacingOptions
from stemloop.jobs.bias.records import SampleAbundance
from stemloop.jobs.bias.tools import read_files
from stemloop.paths import TURNER_MODEL
from stemloop.predictors.loading import load_model
from stemloop.predictors.loop.model import LoopModel
from stemloop.runtime.parallel import batches, ordered_map
from stemloop.runtime.stored import restore, restore_list, store

_BASES_AT_ONCE = 300_000


def _energies(turner: LoopModel, sequences: list[str]) -> list[np.ndarray]:
    return [folding_energies(encode(sequence), turner) for sequence in sequences]


def fold_shard(reference: Path, energies: Path, shard: int, shards: int, threads: int) -> None:
    """The folding energies of every `shards`-th transcript."""
    fold = partial(_energies, load_model(TURNER_MODEL))
    parts = list(batches(load_sequences(reference, shard, shards), len, _BASES_AT_ONCE))
    store([*chain.from_iterable(ordered_map(fold, parts, threads))], energies)


def join_shards(reference: Path, shards: Sequence[Path], transcriptome: Path) -> None:
    in_turn = chain.from_iterable(zip_longest(*(restore_list(shard, np.ndarray) for shard in shards)))
    Transcriptome.of(load_sequences(reference), (own for own in in_turn if own is not None)).save(transcriptome)


def place_sample(
    lanes: Sequence[Path],
    mapped: Path,
    reference: Path,
    transcriptome: Path,
    placed: Path,
    options: PlacingOptions,
    threads: int,
) -> None:
    models, reads = load_models(reference), (batch for own in read_files(lanes) for batch in read_fastq(own, threads))
    settings = {"k": options.k, "assumed_length": options.fragment_length, "seed": options.seed}
    rnas, assignment = Transcriptome.load(transcriptome), read_salmon(mapped, models)
    store(place_fragments(reads, models, rnas, assignment, **settings), placed)


def quantify_sample(
    placed: Path, mapped: Path, reference: Path, transcriptome: Path, quant: Path, abundance: Path, seed: int
) -> None:
    models, fragments = load_models(reference), restore(placed, Placed)
    by_salmon = read_salmon(mapped, models)
    model, corrected, effects = quantify(fragments, Transcriptome.load(transcriptome), by_salmon, seed)
    write_quant(quant, models, corrected)
    by_transcript = corrected.reads, corrected.effective_lengths, corrected.tpm, by_salmon.tpm
    store(SampleAbundance(model, effects, gene_body(fragments, corrected.density), *by_transcript), abundance)
