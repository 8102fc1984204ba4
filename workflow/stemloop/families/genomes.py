"""Searching long sequences in overlapping pieces, on either strand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from stemloop.families.models import FamilyModels
from stemloop.families.overlaps import best_hits
from stemloop.families.search import Hit, search
from stemloop.formats.alphabet import UNKNOWN, encode

# Pieces lie at fixed places, so that results do not depend on how they are shared out.
PIECE = 100_000
# A piece owns the hits that start in its own bases. It sees enough after them to hold the longest hit whole, and
# enough before them that the cut end of its neighbour's hit does not start there.
_BEFORE, _AFTER = 2000, 12_000

_COMPLEMENT = str.maketrans("ACGURYKMBDHVIPX", "UGCAYRMKVHDBNNN")


class Piece(NamedTuple):
    source: int  # the number of its sequence
    offset: int  # of its letters in that sequence
    letters: str
    owned: range  # the bases that are its own, counted like the offset

    def between(self, start: int, stop: int) -> str:
        return self.letters[start - self.offset : stop - self.offset]


class Match(NamedTuple):
    source: int
    hit: Hit
    sequence: str  # along the hit's own strand


def on_strand(letters: str, strand: str) -> str:
    """RNA of the forward strand, as it reads on the given one."""
    return letters if strand == "+" else letters.translate(_COMPLEMENT)[::-1]


def cut(source: int, parts: Iterable[str]) -> Iterator[Piece]:
    """The pieces of the sequence that the parts make up."""
    held, offset, start = "", 0, 0
    for part in parts:
        held += part
        while offset + len(held) > start + PIECE + _AFTER:
            first = max(start - _BEFORE, 0)
            letters = held[first - offset : start + PIECE + _AFTER - offset]
            yield Piece(source, first, letters, range(start, start + PIECE))
            start += PIECE
        first = max(start - _BEFORE, 0)
        held, offset = held[first - offset :], first
    yield Piece(source, offset, held, range(start, offset + len(held)))


def search_piece(piece: Piece, strands: str, models: FamilyModels, most_evalue: float, searched: int) -> list[Match]:
    """The hits that the piece owns, overlapping ones included, placed on the forward strand of the whole sequence."""
    matches, length = [], len(piece.letters)
    for strand in strands:
        letters = on_strand(piece.letters, strand)
        bases = encode(letters)
        if (bases == UNKNOWN).all():  # a gap in an assembly
            break
        for hit in search(bases, models, most_evalue, searched):
            start = piece.offset + int(hit.start if strand == "+" else length - hit.stop)
            if start in piece.owned:
                placed = replace(hit, start=start, stop=start + len(hit), strand=strand)
                matches.append(Match(piece.source, placed, letters[hit.start : hit.stop]))
    return matches


def best_matches(matches: Iterable[Match]) -> Iterator[Match]:
    """Of matches that come sequence by sequence, those that no better one displaces, in order of place."""
    for source, own in groupby(matches, lambda match: match.source):
        hits, sequences = [], {}
        for _, hit, sequence in own:
            hits.append(hit)
            sequences[hit.start, hit.stop, hit.strand] = sequence
        yield from (Match(source, hit, sequences[hit.start, hit.stop, hit.strand]) for hit in best_hits(hits))
