"""The RNAs that `fold` is given, with their evidence."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from stemloop.formats.evidence import add_constraints, add_reactivities
from stemloop.formats.reader import make_ids_unique, stream_records
from stemloop.formats.records import Record, make_record
from stemloop.formats.text import STANDARD_INPUT
from stemloop.jobs.fold.options import FoldInputs
from stemloop.predictors.folding import check_size
from stemloop.predictors.settings import FoldSettings

log = logging.getLogger(__name__)

# Stricter than a file's sequences, so that a mistyped name such as "data" is not folded.
_TYPED_SEQUENCE = re.compile(r"[ACGUTN&]+|[ACGUTNRYSWKMBDHV&]{10,}|(?i:[ACGUTN&]{6,})")


def _records(entries: Sequence[str]) -> Iterator[Record]:
    for number, entry in enumerate(entries, 1):
        if _TYPED_SEQUENCE.fullmatch(entry) and not os.path.exists(entry):  # noqa: PTH110 (a long name is no error here)
            yield make_record(f"sequence_{number}", number, entry)
        else:
            yield from stream_records([STANDARD_INPUT if entry == "-" else Path(entry)], two_strands=True)


def read_inputs(options: FoldInputs) -> list[Record]:
    records = list(_records(options.inputs))
    make_ids_unique(records)
    add_reactivities(records, map(Path, options.reactivities))
    add_constraints(records, map(Path, options.constraints))
    for record in records:
        check_size(record, 0)
    return records


def announce_method(records: Sequence[Record], settings: FoldSettings) -> None:
    """Say where `vienna` stands in for the default method."""
    strands = sum(record.cut > 0 for record in records)
    if settings.method_for(strands > 0) == "vienna" and settings.method == "auto":
        reason = " and ".join(settings.unusual) or f"two strands ({strands:,} of the RNAs)"
        log.warning("using the vienna method for %s, which no other method can honour", reason)
