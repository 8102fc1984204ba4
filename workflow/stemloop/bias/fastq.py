"""FASTQ in large blocks, so that no read ever becomes a Python object."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import dnaio
import numpy as np
from numpy import uint64 as u64
from xopen import xopen

from stemloop.bias.kmers import NO_READS, Bytes, Reads
from stemloop.formats.text import DAMAGED_DATA
from stemloop.runtime.errors import InputError, located
from stemloop.runtime.jit import inlined, kernel

_BLOCK = 1 << 22  # bytes read at once
_NEWLINE = ord("\n")
_RETURN = ord("\r")
_SPACE = ord(" ")
_AT = ord("@")
_PLUS = ord("+")


@inlined
def _line_end(block: Bytes, place: int) -> int:
    """The next newline from `place` on, or the end of the block."""
    while place < len(block) and block[u64(place)] != _NEWLINE:
        place += 1
    return place


@kernel
def _locate_records(block: Bytes) -> tuple[np.ndarray, bool]:
    """[3, record]: the offsets of its start and its sequence's start and stop; and False after a malformed record."""
    places = np.empty((3, len(block) // 6 + 1), np.int64)
    count = 0
    place = 0
    usual = 0
    while place < len(block):
        if block[place] <= _SPACE:
            place += 1
            continue
        start = _line_end(block, place) + 1
        # Most reads are as long as the one before, which spares looking at each base.
        end = start + usual
        if (
            end + 1 >= len(block)
            or block[end] != _NEWLINE
            or block[end + 1] != _PLUS
            or not _holds_no_newline(block, start, end)
        ):
            end = _line_end(block, start)
        usual = end - start
        if block[place] != _AT or end + 1 >= len(block) or block[end + 1] != _PLUS:
            return places[:, :count], False
        stop = end - (block[end - 1] == _RETURN)
        after = _line_end(block, end + 1) + 1 + stop - start
        if (
            after > len(block)
            or (after < len(block) and block[after] > _SPACE)
            or (stop > start and block[after - 1] <= _SPACE)
        ):
            return places[:, :count], False
        places[0, count] = place
        places[1, count] = start
        places[2, count] = stop
        count += 1
        place = after
    return places[:, :count], True


@inlined
def _holds_no_newline(block: Bytes, start: int, stop: int) -> bool:
    newlines = np.uint8(0)
    for place in range(u64(start), u64(stop)):
        newlines |= np.uint8(block[place] == _NEWLINE)
    return not newlines


@kernel
def _first_unmatched_mate(block: Bytes, names: np.ndarray, other: Bytes, other_names: np.ndarray) -> int:
    """The first read whose mate has another name, or -1. Names end at a space, and may differ in a last 1, 2 or 3."""
    for number in range(len(names)):
        here, there = names[number], other_names[number]
        while block[here] > _SPACE and block[here] == other[there]:
            here, there = here + 1, there + 1
        if 49 <= block[here] <= 51 and 49 <= other[there] <= 51:
            here, there = here + 1, there + 1
        if block[here] > _SPACE or other[there] > _SPACE:
            return number
    return -1


def _blocks(files: Sequence[Path], threads: int) -> Iterator[Sequence[memoryview]]:
    try:
        with ExitStack() as stack:
            handles: list[Any] = [stack.enter_context(xopen(file, "rb", threads=int(threads > 1))) for file in files]
            if len(files) == 2:
                yield from dnaio.read_paired_chunks(handles[0], handles[1], _BLOCK)
            else:
                yield from ([block] for block in dnaio.read_chunks(handles[0], _BLOCK))
    except DAMAGED_DATA:
        raise InputError("the compressed data is truncated or damaged") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except (dnaio.FileFormatError, dnaio.UnknownFileFormat, ValueError, OverflowError) as error:
        raise InputError(f"not FASTQ, or mate files of unequal length ({error})") from None


def read_fastq(files: Sequence[Path], threads: int = 1) -> Iterator[tuple[Reads, Reads]]:
    """Batches of reads and of their mates, from one file or two. Each is valid until the next is asked for."""
    done = 0
    with located(" and ".join(map(str, files))):
        for blocks in _blocks(files, threads):
            batches = []
            names = []
            for block in blocks:
                letters = np.frombuffer(block, np.uint8)
                places, is_whole = _locate_records(letters)
                if not is_whole:
                    raise InputError(f"read {done + places.shape[1] + 1:,} is cut short, or is not four lines of FASTQ")
                batches.append(Reads(letters, places[1].copy(), places[2].copy()))
                names.append(places[0].copy())
            reads, mates = (*batches, NO_READS)[:2]
            if len(files) == 2:
                if len(names[0]) != len(names[1]):
                    raise InputError("the mate files hold unequal numbers of reads")
                if (unmatched := _first_unmatched_mate(reads.letters, names[0], mates.letters, names[1])) >= 0:
                    raise InputError(f"read {done + unmatched + 1:,} has different names in the mate files")
            done += len(reads.starts)
            yield reads, mates
