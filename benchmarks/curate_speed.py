"""Time and memory of `curate` on every structure set together, and on a tenth of that."""

import json
import os
import tempfile
from pathlib import Path

from common import STEMLOOP, data_parser, measure, read_table, write_table

folder = data_parser(__doc__).parse_args().data.resolve() / "structure"
sets = [path for path in sorted(folder.glob("*.tsv.gz")) if not path.name.startswith("filtered")]
rows = [row for path in sets for row in read_table(path, "id", "family", "sequence", "structure")]
print("RNAs", "distinct", "kept", "seconds", "peak MB", sep="\t")
for part in (rows[::10], rows):
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_table(Path("all.tsv"), part)
        Path("config.json").write_text(json.dumps({"curate": {"inputs": "all.tsv"}}))
        seconds, memory = measure(*STEMLOOP, "run", "--cores", 2, "--quiet", "all", "--configfile", "config.json")
        kept = read_table(Path("results/curate/steps.tsv"), "left", "step")[-1]["left"]
        print(
            len(part),
            len({row["sequence"] for row in part}),
            kept,
            f"{seconds:.0f}",
            f"{memory:.0f}",
            sep="\t",
            flush=True,
        )
