"""What the report shows of a set."""

from itertools import islice
from typing import Any

from stemloop.comparative.folding import FoldedSet

# What a browser opens promptly. The page says so when there is more, and the files always hold everything.
MOST_CELLS = 10_000_000
_MOST_ROWS = 200
_MOST_CELLS_OF_A_SET = 100_000


def _rows_shown(folded: FoldedSet) -> int:
    return min(len(folded.columns.rows), _MOST_ROWS, max(_MOST_CELLS_OF_A_SET // len(folded.structure), 2))


def cells_of(folded: FoldedSet) -> int:
    return (_rows_shown(folded) + 20) * len(folded.structure)  # its pairs and drawing weigh about 20 rows


def view_of(folded: FoldedSet) -> dict[str, Any]:
    columns = folded.columns
    return {
        "rows": list(islice(folded.alignment.items(), _rows_shown(folded))),
        "leftOut": list(islice(folded.left_out.items(), _MOST_ROWS)),
        "structure": columns.structure,
        "consensus": columns.consensus,
        "conservation": [round(100 * share) for share in columns.conservation],
        "pairRows": [pair._asdict() | {"covaries": pair.covaries} for pair in columns.pairs],
    }
