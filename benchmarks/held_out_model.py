"""Write the bundled network with a library that lacks the test sets. Every accuracy figure comes from that model."""

from pathlib import Path

from common import data_parser
from stemloop.runtime.parallel import set_up_process

set_up_process()

from library_data import everything, held_out  # noqa: E402
from stemloop.predictors.homology.families import FamilyLibrary, extended_library  # noqa: E402
from stemloop.predictors.loading import load_tvae  # noqa: E402

parser = data_parser(__doc__)
parser.add_argument("out", type=Path, help="the model to write, OUT.safetensors")
parser.add_argument("--network", default="bundled", help="a model from `train` to take the network from")
parser.add_argument(
    "--shipped", action="store_true", help="leave nothing out, as for resources/models/tvae.safetensors"
)
parser.add_argument("--threads", type=int, default=2)
arguments = parser.parse_args()

folder = arguments.data / "structure"
alignments, structures = everything(folder) if arguments.shipped else held_out(folder, arguments.threads)
records = [record for rnas in structures.values() for record in rnas]
library, _ = extended_library(FamilyLibrary(), alignments, records, arguments.threads)
load_tvae(arguments.network).with_library(library).save(arguments.out)
print(f"{len(library.models.by_key):,} families and {len(library.profiles.families):,} profiles")
