"""`stemloop consensus` on families that no model saw, beside MAFFT with RNAalifold, and on sets without structure."""

import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import RNA

import stemloop
from common import STEMLOOP, held_out_parser, measure, write_table
from library_data import read_set
from stemloop.formats.dotbracket import parse_structure, restrict
from stemloop.formats.tables import read_result_rows
from stemloop.structure.metrics import f1

FEWEST, LONGEST = 5, 300


def families(size):
    by_family = defaultdict(list)
    for rna in stemloop.read(folder / "bprna_new.tsv.gz"):
        by_family[rna.family] += [rna] * (len(rna.sequence) < LONGEST)
    return {name: rnas[:size] for name, rnas in by_family.items() if len(rnas) >= FEWEST}


def run(sets, command="consensus", threads=2, style="core"):
    """The rows of structures.tsv by id, and the seconds and peak MB. `sets` holds (id, sequence) by set."""
    rows = [
        {"id": name, "family": family, "sequence": sequence} for family, own in sets.items() for name, sequence in own
    ]
    write_table(scratch / "sets.tsv", rows)
    options = ["--model", arguments.model, "--style", style, "--threads", threads, "--out", scratch / command]
    cost = measure(*STEMLOOP, command, scratch / "sets.tsv", *options)
    return {row["id"]: row for row in read_result_rows(scratch / command / "structures.tsv")}, cost


def named(sets):
    return {family: [(rna.id, rna.sequence) for rna in rnas] for family, rnas in sets.items()}


def mean_f1(sets, rows):
    return np.mean(
        [f1(parse_structure(rows[rna.id]["structure"]), rna.structure) for own in sets.values() for rna in own]
    )


def sizes():
    alone, _ = run(named(families(20)), "fold")
    for size in (2, 3, 5, 8, 20):
        rows, _ = run(named(sets := families(size)))
        left_out = np.mean([bool(row["left_out"]) for row in rows.values()])
        scores = f"{mean_f1(sets, rows):.3f}, alone {mean_f1(sets, alone):.3f}"
        print(f"{size} members, {len(rows)} RNAs: {scores}; {left_out:.1%} left out", flush=True)


def strangers():
    sets, rng = families(8), np.random.default_rng(0)
    mixed, names = named(sets), list(sets)
    for family, own in mixed.items():
        for other in rng.choice([name for name in names if name != family], 2, replace=False):
            own.insert(rng.integers(len(own) + 1), (f"stranger {other} in {family}", sets[other][0].sequence))
    rows, _ = run(mixed)
    caught = np.mean([bool(row["left_out"]) for name, row in rows.items() if name.startswith("stranger")])
    print(f"8 members and two unrelated RNAs: {mean_f1(sets, rows):.3f}; {caught:.1%} of those left out")


def mafft(sequences):
    (scratch / "in.fa").write_text("".join(f">{number}\n{sequence}\n" for number, sequence in enumerate(sequences)))
    command = ["mafft", "--localpair", "--maxiterate", "1000", "--quiet", scratch / "in.fa"]
    entries = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split(">")[1:]
    return ["".join(entry.split()[1:]).upper() for entry in entries]


def holds(row):
    return np.array(list(row)) != "-"


def speed():
    sets, details, scores = families(8), RNA.md(), []
    details.ribo = 1
    start = time.perf_counter()
    for rnas in sets.values():
        rows = mafft([rna.sequence for rna in rnas])
        shared = parse_structure(RNA.fold_compound(rows, details).mfe()[0])
        scores += [f1(restrict(shared, holds(row)), rna.structure) for row, rna in zip(rows, rnas, strict=True)]
    theirs = time.perf_counter() - start
    _, (ours, _) = run(named(sets), threads=1)
    print(f"MAFFT L-INS-i and RNAalifold: F1 {np.mean(scores):.3f}, {theirs:.1f} s; ours {ours:.1f} s")


def aligned_bases(columns):
    """(row, base, other row, base) for every two bases in one column."""
    places = np.where(columns, np.cumsum(columns, axis=1), 0)
    return {
        (a, x, b, y)
        for a in range(len(places))
        for b in range(a)
        for x, y in zip(places[a], places[b], strict=True)
        if x and y
    }


def alignments():
    seed = {(rna.family, rna.sequence): rna.columns for rna in stemloop.read(folder / "rfam14.2_seed.sto.gz")}
    scores = defaultdict(list)
    for family, rnas in families(8).items():
        sequences = [rna.sequence for rna in rnas if seed.get((family, rna.sequence)) is not None]
        if len(sequences) < FEWEST:
            continue
        true, found = (
            aligned_bases([seed[family, own] for own in sequences]),
            stemloop.consensus(sequences, model=arguments.model),
        )
        width = len(found.structure)
        ours = [found.alignment.get(member.id, "-" * width) for member in found.members]
        for name, rows in (("stemloop", ours), ("MAFFT L-INS-i", mafft(sequences))):
            own = aligned_bases([holds(row) for row in rows])
            scores[name].append((len(own & true) / len(true), len(own & true) / max(len(own), 1)))
    for name, own in scores.items():
        recall, precision = np.mean(own, axis=0)
        print(f"{name}, {len(own)} families: recall {recall:.3f} and precision {precision:.3f} of aligned bases")


def evolved(root, count, depth, rng, partners=None):
    """Leaves of a random tree with uneven branches, rates and transitions. With `partners`, pairs change as one."""
    rates, leaves = rng.gamma(2, 0.5, len(root)), [root]

    def child(bases):
        is_hit = rng.random(len(bases)) < 1 - np.exp(-rates * rng.exponential(depth / np.log2(2 * count)))
        bases = np.where(is_hit, bases ^ rng.choice([2, 2, 2, 2, 1, 3], len(bases)), bases)
        return (
            bases
            if partners is None
            else np.where((partners >= 0) & (partners < np.arange(len(bases))), 3 - bases[partners], bases)
        )

    while len(leaves) < count:
        parent = leaves.pop(rng.integers(len(leaves)))
        leaves += [child(parent), child(parent)]
    is_kept = np.repeat(rng.random((count, len(root) // 2 + 1)) > 0.01, 2, axis=1)[:, : len(root)]
    return ["".join(np.array(list("ACGU"))[leaf[kept]]) for leaf, kept in zip(leaves, is_kept, strict=True)]


def covariation():
    for count, depth in ((8, 0.1), (8, 0.25), (30, 0.1), (30, 0.25), (100, 0.2)):
        rng, called = np.random.default_rng(count), {}
        for has_structure in (False, True):
            sets = {}
            for number in range(400 // count + 10):
                root = rng.integers(4, size=100)
                partners = (
                    parse_structure(RNA.fold("".join(np.array(list("ACGU"))[root]))[0]) if has_structure else None
                )
                sets[f"s{number}"] = [
                    (f"s{number}_{k}", own) for k, own in enumerate(evolved(root, count, depth, rng, partners))
                ]
            run(sets)
            pairs = list(read_result_rows(scratch / "consensus/consensus_pairs.tsv"))
            p, q = (np.mean([float(pair[key]) <= 0.05 for pair in pairs]) for key in "pq")
            called[has_structure] = f"P {p:.1%}, q {q:.1%} of {len(pairs)} pairs"
        print(
            f"{count} members at depth {depth}: without structure {called[False]}; with it {called[True]}", flush=True
        )


def large():
    rng = np.random.default_rng(0)
    sets = {}
    for count, length in ((1000, 200), (5000, 100), (20, 3000)):
        root = rng.integers(4, size=length)
        partners = parse_structure(stemloop.fold("".join(np.array(list("ACGU"))[root]), method="loop")[0].structure)
        sets[f"{count} simulated members of {length} nt"] = evolved(root, count, 0.15, rng, partners)
    rrnas = [rna.sequence for rna in read_set(folder, "crw_large_train", "complete") if 2800 < len(rna.sequence) < 3200]
    sets["20 large-subunit rRNAs"] = rrnas[:20]
    for name, sequences in sets.items():
        _, (seconds, megabytes) = run({"set": [(f"m{k}", own) for k, own in enumerate(sequences)]}, style="complete")
        print(f"{name}: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)


PARTS = {part.__name__: part for part in (sizes, strangers, speed, alignments, covariation, large)}
parser = held_out_parser(__doc__)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
arguments = parser.parse_args()
folder = arguments.data / "structure"
with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    for part in arguments.parts:
        PARTS[part]()
