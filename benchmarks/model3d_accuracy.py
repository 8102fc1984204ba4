"""First-ranked models of solved RNAs, through `stemloop model3d`, with only those templates that are older than each.

`recent` are the chains marked recent_test, with nothing from 2021 on. `classics` are yeast tRNA-Phe and the TPP
riboswitch, with any template but their own entries and the chains that are like them.
"""

from pathlib import Path

from common import held_out_parser
from stemloop.runtime.parallel import set_up_process

set_up_process()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from rapidfuzz.distance import Levenshtein  # noqa: E402

from amber import minimised_shift  # noqa: E402
from solved_chains import CUTOFF, solved_chains  # noqa: E402
from stemloop.cli import main  # noqa: E402
from stemloop.formats.coordinates import write_chain  # noqa: E402
from stemloop.formats.frames import read_frame  # noqa: E402

SETS = ["recent", "puzzles", "classics", "casp15", "casp16"]
NEIGHBOURS = 10

parser = held_out_parser(__doc__)
parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
parser.add_argument("--out", type=Path, default=Path("results/model3d-accuracy"), help="models found there are kept")
parser.add_argument("--amber", type=int, metavar="LENGTH", default=0, help="minimise models up to this long in OpenMM")
parser.add_argument("--options", default="", help="further ones for model3d, as in --options='--no-library'")
arguments = parser.parse_args()
index = solved_chains(arguments.data).set_index("id")
released = index[index["release_date"] != ""].groupby("pdb_id")["release_date"].min()


def release_day(entry):
    """Where the index lacks the entry, the earliest of the ten before it. The PDB gives out ids roughly in order."""
    return released.get(entry) or released[released.index < entry].tail(NEIGHBOURS).min()


def modelled(name, folder, sequence, native, *options):
    """The model's row. `native` is a chain, or a file named after the RNA."""
    folder = arguments.out / folder / name
    if not (folder / "out/models.tsv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "in.fasta").write_text(f">{name}\n{sequence}\n")
        if not isinstance(native, Path):
            write_chain(native, np.zeros(len(sequence)), native := folder / f"{name}.pdb", folder / f"{name}.cif")
        command = ["model3d", folder / "in.fasta", "--out", folder / "out", "--natives", native, "--threads", 1]
        if main([*map(str, [*command, "--fold-model", arguments.model, *options, *arguments.options.split()])]):
            raise SystemExit(f"failed: {name}")
    row = read_frame(folder / "out/models.tsv").iloc[0].to_dict()
    if not (shift := folder / "amber.txt").exists() and len(sequence) <= arguments.amber:
        shift.write_text(str(minimised_shift(folder / "out" / row["file"], 0)))
    return row | {"amber": float(shift.read_text()) if shift.exists() else np.nan}


def recent():
    for chain in index["chain"][index["recent_test"] == 1]:
        yield modelled(chain.id, "recent", chain.sequence, chain, "--templates-before", CUTOFF)


def classics():
    for chain in index["chain"][["1EVV_A", "2GDI_X"]]:
        # The share of the shorter one's bases that the other has in order, so that a construct's extras do not count.
        own, lengths = chain.sequence, index["length"].clip(upper=len(chain.sequence))
        edits = np.array([Levenshtein.distance(own, other) for other in index["sequence"]])
        alike = 1 - (edits - (index["length"] - len(own)).abs()) / lengths
        for least in (0.97, 0.8):
            excluded = index["pdb_id"][(alike >= least) & index["length"].between(len(own) * 0.7, len(own) * 1.3)]
            row = modelled(chain.id, f"classics-{least}", own, chain, "--exclude", *excluded)
            yield row | {"id": f"{chain.id} under {least:.0%}"}


def targets(name):
    for row in pd.read_csv(arguments.data / "tertiary/rna3d_test_index.tsv.gz", sep="\t").itertuples():
        if row.set == name:
            native = arguments.data / f"tertiary/rna3d_test/{row.id}.pdb.gz"
            options = ["--templates-before", release_day(row.pdb_id), "--exclude", row.pdb_id]
            yield modelled(row.id, name, row.sequence, native, *options) | {"before": options[1]}


sources = {"recent": recent, "classics": classics}
table = pd.DataFrame(
    row | {"set": name} for name in arguments.sets for row in (sources[name]() if name in sources else targets(name))
)
shown = ["set", "id", "length", "before", "basis", "template", "template_identity", "expected_tm", "tm_score", "rmsd"]
print(table.filter([*shown, "clashes", "amber"]).round(2).to_string(index=False, max_colwidth=22))
print(f"OpenMM minimised {table['amber'].count()} of {len(table)}, by {table['amber'].max():.2f} Å at most")
table = table[table["set"] != "classics"]
for groups in (["set"], ["set", "basis"]):
    means = table.groupby(groups)[["tm_score", "expected_tm", "rmsd", "gdt_ts", "ermsd", "inf", "clashes"]].mean()
    print(means.assign(targets=table.groupby(groups).size()).round(3).to_string())
for name, rows in [*table.groupby("set"), ("all", table), ("sketches", table[table["basis"] == "sketch"])]:
    print(f"{name}: Spearman of expected_tm {rows['expected_tm'].corr(rows['tm_score'], 'spearman'):.2f}", end=", ")
    print(f"mean error {(rows['expected_tm'] - rows['tm_score']).abs().mean():.3f}")
