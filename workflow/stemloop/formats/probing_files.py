"""Files of chemical probing data, in whichever format each turns out to be."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from stemloop.formats.probing_columns import read_probing_columns
from stemloop.formats.probing_tables import (
    find_probing_header,
    has_a_row_for_each_base,
    has_sequence_cell,
    read_probing_table,
)
from stemloop.formats.reactivities import ProbingData, as_reactivity
from stemloop.formats.records import Record
from stemloop.formats.rna_framework import is_rna_framework, read_rna_framework
from stemloop.runtime.errors import InputError, located

LINES_TO_TELL_FORMAT = 200


def holds_probing_data(top: Sequence[str], suffix: str) -> bool:
    """Whether a file that begins with these lines lists reactivities base by base."""
    if suffix in (".map", ".shape") or is_rna_framework(top):
        return True
    try:
        header = find_probing_header(top)
        return header is not None and has_a_row_for_each_base(top, header)
    except InputError:  # it has reactivity columns; reading it will say what is wrong with them
        return not has_sequence_cell(top[:LINES_TO_TELL_FORMAT])


def read_probing_data(lines: Iterable[str]) -> list[ProbingData]:
    """The reactivities of each RNA in a file."""
    rest = iter(lines)
    top = list(islice(rest, LINES_TO_TELL_FORMAT))
    if is_rna_framework(top):
        found = list(read_rna_framework(chain(top, rest)))
    elif header := find_probing_header(top):
        found = read_probing_table(chain(top, rest), header)
    elif "".join(top).lstrip().startswith("<"):
        raise InputError("this is not RNA Framework's XML: it has no <transcript>")
    else:
        found = [read_probing_columns(chain(top, rest))]
    if all(np.isnan(as_reactivity(data.values)).all() for data in found):
        raise InputError("it holds no reactivity")
    return found


def read_probed_records(lines: Iterable[str]) -> Iterator[Record]:
    """The RNAs of a file that gives their bases as well as their reactivities."""
    found = read_probing_data(lines)
    for data in found:
        with located(f"record {data.name!r}" if data.name else "record 1"):
            sequence = data.sequence()
            reactivity = data.along(sequence)
        yield Record(data.name, sequence, reactivity=reactivity)
