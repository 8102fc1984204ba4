"""Train resources/models/consensus.safetensors on sets from Rfam's alignments. No test family or RNA is in them."""

from pathlib import Path

from common import data_parser
from stemloop.runtime.parallel import set_up_process

set_up_process()

import pickle  # noqa: E402
import zlib  # noqa: E402
from dataclasses import asdict, replace  # noqa: E402

import numpy as np  # noqa: E402
import torch  # noqa: E402

from library_data import held_out, is_microrna  # noqa: E402
from stemloop.comparative.members import Member  # noqa: E402
from stemloop.comparative.network import FEATURES  # noqa: E402
from stemloop.comparative.rounds import Rounds  # noqa: E402
from stemloop.comparative.selection import identities  # noqa: E402
from stemloop.formats.dotbracket import restrict  # noqa: E402
from stemloop.formats.model_file import CONSENSUS_FORMAT, write_model  # noqa: E402
from stemloop.jobs.train.options import TrainOptions  # noqa: E402
from stemloop.models.checkpoints import Checkpoint  # noqa: E402
from stemloop.models.devices import weights_of  # noqa: E402
from stemloop.models.scorer import Scorer  # noqa: E402
from stemloop.models.settings import Architecture  # noqa: E402
from stemloop.models.tvae import Tvae  # noqa: E402
from stemloop.paths import LOOP_MODEL  # noqa: E402
from stemloop.predictors.base import Query  # noqa: E402
from stemloop.predictors.loading import load_model  # noqa: E402
from stemloop.predictors.tvae.examples import Example  # noqa: E402
from stemloop.predictors.tvae.fit import fit_network  # noqa: E402
from stemloop.predictors.tvae.inference import network_probabilities  # noqa: E402
from stemloop.predictors.tvae.labels import completed, knowable_alone  # noqa: E402
from stemloop.runtime.config import resolve_options  # noqa: E402
from stemloop.runtime.options import part  # noqa: E402
from stemloop.runtime.parallel import ordered_map  # noqa: E402
from stemloop.structure.decoders import gha  # noqa: E402
from stemloop.structure.metrics import f1  # noqa: E402

LONGEST, LEAST_PAIRED = 350, 0.25
SIZES = (2, 2, 3, 4, 6, 8, 8, 12, 20)
MOST_EXAMPLES_OF_A_SET = 5
NETWORK = {"encoder_layers": 3, "width": 16, "pair_width": 24, "heads": 2, "decoder_layers": 1, "decoder_width": 8}
# With wider states for bases, or less dropout, it learns the training families by heart.
TRAINING = {"dropout": 0.4, "learning_rate": 0.008, "validate_every": 1500}
MODEL = load_model(LOOP_MODEL)


def drawn_set(rows, size, rng):
    """Half of the sets are thinned to distant members."""
    rows = [rows[k] for k in rng.permutation(len(rows))[:100]]
    is_near = identities(*[[row.sequence for row in rows]] * 2) > rng.choice([0.8, 0.85, 0.97, 0.97])
    kept = []
    for number in range(len(rows)):
        if len(kept) < size and not is_near[number, kept].any():
            kept.append(number)
    return [rows[number] for number in kept] if len(kept) > 1 else rows[:size]


def roughened(row, rng):
    """Cut at one end, or with unrelated bases added there."""
    length, count = len(row.sequence), int(rng.integers(5, len(row.sequence) // 2 + 6))
    if rng.random() < 0.5:
        kept = slice(min(count, length // 2), None) if rng.random() < 0.5 else slice(max(length - count, length // 2))
        is_kept = np.zeros(length, np.bool_)
        is_kept[kept] = True
        return replace(row, sequence=row.sequence[kept], structure=restrict(row.structure, is_kept), columns=None)
    flank = "".join(rng.choice(list("ACGU"), count))
    return replace(
        row,
        sequence=row.sequence + flank,
        structure=np.pad(row.structure, (0, count), constant_values=-1),
        columns=None,
    )


def examples_of(task):
    rows, size, is_varied, seed = task
    rng = np.random.default_rng(seed)
    rows, kind = drawn_set(rows, size, rng), rng.random() if is_varied else 1
    if kind < 0.12:
        rows = [roughened(row, rng) if rng.random() < 0.3 else row for row in rows]
    is_aligned = 0.12 <= kind < 0.22 and all(row.columns is not None for row in rows)
    members = [Member.folded_alone(Query(row.sequence), row.columns if is_aligned else None, MODEL) for row in rows]
    found, examples = Rounds(MODEL, is_aligned and kind < 0.17).among(members), []
    for number, informed in list(zip(found.kept, found.informed, strict=False))[:MOST_EXAMPLES_OF_A_SET]:
        is_complete = is_varied and rng.random() < 0.25
        label = completed(rows[number], MODEL, seed) if is_complete else knowable_alone(rows[number])
        examples.append(Example(informed.candidates, label, is_complete))
    return examples


def make_examples(folder, threads):
    """A fifth of the families validate: those that the loop model did not see either."""
    training, validation = [], []
    for family, rows in held_out(folder, threads)[0]:
        rows = list({row.sequence: row for row in rows if len(row.sequence) <= LONGEST}.values())
        seed = zlib.crc32(family.accession.encode())
        if len(rows) < 2 or np.mean([(row.structure >= 0).mean() for row in rows]) < LEAST_PAIRED:
            continue
        if seed % 5 == 0:
            validation += [(rows, 8, False, seed % 2**30)] * (len(rows) >= 5 and not is_microrna(family))
            continue
        draws = seed % 4 == 0 if is_microrna(family) else min(len(rows) // 2 + 1, 8)
        rng = np.random.default_rng(seed)
        training += [(rows, rng.choice(SIZES), True, int(rng.integers(2**30))) for _ in range(draws)]
    return [
        [example for own in ordered_map(examples_of, tasks, threads) for example in own]
        for tasks in (training, validation)
    ]


parser = data_parser(__doc__)
parser.add_argument("out", type=Path, help="the network to write; its examples and checkpoint are kept beside it")
parser.add_argument("--steps", type=int, default=1500)
parser.add_argument("--threads", type=int, default=2)
arguments = parser.parse_args()
stored = arguments.out.with_suffix(".examples")
if not stored.exists():
    stored.write_bytes(pickle.dumps(make_examples(arguments.data / "structure", arguments.threads)))
examples, valid = pickle.loads(stored.read_bytes())
print(f"{len(examples):,} examples, and {len(valid):,} to validate on", flush=True)

options = resolve_options("train", TrainOptions, NETWORK | TRAINING | {"steps": arguments.steps})
torch.manual_seed(0)
network = Tvae(part(Architecture, options), *FEATURES)
print(
    fit_network(network, examples, [valid], options, Checkpoint(arguments.out.with_suffix(".checkpoint"), str(options)))
)
write_model(arguments.out, CONSENSUS_FORMAT, {"architecture": asdict(network.architecture)}, weights_of(network))
predicted = network_probabilities(Scorer.of(network), [example.candidates for example in valid], [False] * len(valid))
scores = [
    f1(gha(pairs.capped(), None), example.structure) for (pairs, _), example in zip(predicted, valid, strict=True)
]
print(f"F1 on the validation families: {np.mean(scores):.3f}")
