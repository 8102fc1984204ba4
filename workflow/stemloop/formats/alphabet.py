"""Nucleotide letters."""

import re

import numpy as np
from numpy.typing import NDArray

from stemloop.runtime.errors import InputError

Bases = NDArray[np.uint8]  # A, C, G, U = 0 to 3; every other letter is UNKNOWN

UNKNOWN = 4
GAPS = "-._~"
# IUPAC codes, then the letters that structure databases use for inosine, pseudouridine and any other base.
LETTERS = "ACGUTRYSWKMBDHVN" + "IPX"

CAN_PAIR = np.zeros((5, 5), np.bool_)
CAN_PAIR[[0, 3, 1, 2, 2, 3], [3, 0, 2, 1, 3, 2]] = True

DNA_LETTERS = np.frombuffer(b"ACGTN", np.uint8)  # by code, in ASCII
_CODES = np.full(256, UNKNOWN, np.uint8)
_CODES[list(b"ACGUT")] = [0, 1, 2, 3, 3]
_TO_RNA = str.maketrans(LETTERS.lower() + "T", LETTERS.replace("T", "U") + "U", GAPS)
_FOREIGN = re.compile(f"[^{LETTERS}]")
_NUCLEOTIDES = re.compile(rf"[{LETTERS}&\s{re.escape(GAPS)}]+", re.IGNORECASE)


def encode(sequence: str) -> Bases:
    """[base]: the codes of an upper-case sequence. T counts as U."""
    return _CODES[np.frombuffer(sequence.encode(), np.uint8)]


def looks_like_sequence(text: str) -> bool:
    return bool(_NUCLEOTIDES.fullmatch(text)) and any(base in text for base in "ACGUTacgut")


def clean_sequence(text: str) -> str:
    """Upper-case RNA without gaps."""
    sequence = text.translate(_TO_RNA)
    if not sequence:
        raise InputError("it has no sequence")
    if foreign := _FOREIGN.search(sequence):
        hint = "; this looks like a protein" if foreign[0].upper() in "EFLQ" else ""
        raise InputError(f"{foreign[0]!r} at position {foreign.start() + 1} is not a nucleotide{hint}")
    if len(sequence) >= 15 and 3 * sum(map(sequence.count, "ACGUNX")) < len(sequence):
        raise InputError("few of its letters are A, C, G, U or T; this looks like a protein")
    return sequence
