"""Each function task through the workflow, with default settings. Its test set is used once."""

import json
import os
import tempfile
from pathlib import Path

from common import STEMLOOP, data_parser, measure
from stemloop.formats.frames import read_frame

parser = data_parser(__doc__)
parser.add_argument(
    "--tasks", nargs="+", default=["nrc", "ires", "splice_donor", "splice_acceptor", "lncrna_human", "lncrna_mouse"]
)
parser.add_argument("--cores", type=int, default=2)
parser.add_argument("--out", type=Path, help="a folder to keep the results in")
arguments = parser.parse_args()
source = arguments.data.resolve() / "function"
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(arguments.out or scratch)
    for name in arguments.tasks:
        files = {part: str(source / f"{name}_{part}.tsv.gz") for part in ("train", "test")}
        Path(config := f"{name}.json").write_text(json.dumps({"tasks": {name: files}}))
        seconds, megabytes = measure(*STEMLOOP, "run", "-c", arguments.cores, "--quiet", "all", "--configfile", config)
        figures, run = (
            read_frame(Path(f"results/tasks/{name}/metrics.tsv")),
            Path(f"results/tasks/{name}/stemloop-run.json"),
        )
        print(f"\n{name}: {seconds:.0f} s, {megabytes:.0f} MB, {json.loads(run.read_text())['weights']}")
        print(
            figures[["set", "model", "rnas", "accuracy", "f1", "macro_f1", "auroc"]].round(3).to_string(index=False),
            flush=True,
        )
