"""Mean per-RNA F1 on the test sets, through the `stemloop fold` command, beside ViennaRNA's MFE structure."""

import tempfile
from pathlib import Path

import numpy as np
import RNA

import stemloop
from common import STEMLOOP, data_parser, measure, read_table, write_table
from stemloop.formats.dotbracket import parse_structure
from stemloop.structure.metrics import f1

METHODS = ("loop", "vienna")


def mean_f1(structures, records):
    return f"{np.mean([f1(found, record.structure) for found, record in zip(structures, records, strict=True)]):.3f}"


def mfe(record):
    compound = RNA.fold_compound(record.sequence)
    if record.reactivity is not None:
        compound.sc_add_SHAPE_deigan([-999, *np.nan_to_num(record.reactivity.clip(0), nan=-999)], 1.8, -0.6)
    return parse_structure(compound.mfe()[0])


folder = data_parser(__doc__).parse_args().data / "structure"
with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    sets = {name: folder / f"{name}.tsv.gz" for name in ("bprna_ts0", "bprna_new", "archiveii_test", "pdb_sinc_test")}
    for label, extra in (("probing, sequence alone", ()), ("probing, with SHAPE", ("reactivity",))):
        rows = read_table(folder / "probing.tsv.gz", "id", "sequence", "structure", "dataset", *extra)
        sets[label] = scratch / f"{label}.tsv"
        write_table(sets[label], [row for row in rows if row["dataset"] != "shapeknots_train"])

    print("set", "RNAs", *METHODS, "ViennaRNA MFE", sep="\t")
    for label, path in sets.items():
        records, scores = stemloop.read(path), []
        for method in METHODS:
            measure(
                *STEMLOOP, "fold", path, "--out", scratch / "out", "--method", method, "--samples", 0, "--no-report"
            )
            scores.append(mean_f1([row.structure for row in stemloop.read(scratch / "out/structures.tsv")], records))
        print(label, len(records), *scores, mean_f1(map(mfe, records), records), sep="\t", flush=True)
