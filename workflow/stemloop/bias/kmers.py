"""Exact counts of a reference's k-mers in reads, for any k.

A read is first probed at a few short anchors, one of which lies inside any k-mer that it could share with the
reference. A k-mer is found by a rolling hash and confirmed base by base. The read then follows the reference, at one
comparison a k-mer, until the two part.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from stemloop.runtime.jit import inlined, kernel

Bytes = NDArray[np.uint8]
Counts = NDArray[np.int64]

_OTHER_IN_READ = 4  # the code of any letter but A, C, G, T and U
_OTHER_IN_REFERENCE = 5  # differs, so that N never matches
_CODES = np.full(256, _OTHER_IN_READ, np.uint8)
_CODES[list(b"ACGTUacgtu")] = [0, 1, 2, 3, 3] * 2
_MULTIPLIER = u64(0x9E3779B97F4A7C15)
_LONGEST_ANCHOR = 16  # bases; at four bits each they fill 64


class KmerIndex(NamedTuple):
    """The k-mers of both strands. Each is known by the first place where it starts in `text`."""

    k: int
    text: Bytes  # the sequences with a separator around each, then the reverse complement of all that
    starts: NDArray[np.int64]  # of each sequence in `text`, and of where another would start
    ids: NDArray[np.int32]  # of the k-mer at each place; 0 where none starts, so count 0 stays empty
    slots: NDArray[np.int32]  # a hash table of ids
    anchors: NDArray[np.uint64]  # a bit for each hashed anchor

    def length(self, sequence: int) -> int:
        return int(self.starts[sequence + 1] - self.starts[sequence] - 1)

    def ids_of(self, sequence: int, *, reverse: bool = False) -> NDArray[np.int32]:
        """The id of the k-mer that starts at each base of a sequence, or of its reverse complement."""
        start, length = self.starts[sequence], self.length(sequence)
        return self.ids[len(self.text) - start - length if reverse else start :][:length]

    def kmer_ids(self, sequence: int, *, reverse: bool = False) -> NDArray[np.int32]:
        """The id of each k-mer of a sequence, or of each one's reverse complement, in the sequence's order."""
        ids = self.ids_of(sequence, reverse=reverse)[: max(self.length(sequence) - self.k + 1, 0)]
        return ids[::-1] if reverse else ids


@inlined
def _slot(value: u64, size: int) -> u64:
    """A place in a table whose size is a power of two."""
    return (((value ^ (value >> u64(29))) * _MULTIPLIER) >> u64(28)) & u64(size - 1)


@inlined
def _hash(codes: Bytes, start: int, length: int) -> u64:
    """A polynomial hash, which can be rolled along a read one base at a time."""
    value = u64(0)
    for offset in range(u64(length)):
        value = value * _MULTIPLIER + u64(codes[u64(start) + offset])
    return value


@inlined
def _anchor_bit(letters: Bytes, start: int, length: int, words: int) -> u64:
    """The anchor's place in a bit set of so many 64-bit `words`."""
    value = u64(0)
    for offset in range(u64(length)):
        # In ASCII these two bits tell A, C, G and T (or U) apart, in either case.
        value |= u64(letters[u64(start) + offset] & 6) << (offset * u64(2))
    return _slot(value, 64 * words)


@inlined
def _probe(text: Bytes, slots: NDArray[np.int32], k: int, codes: Bytes, start: int, value: u64) -> u64:
    """The slot that holds the k-mer of `codes` at `start`, or the empty one where it would go."""
    slot = _slot(value, len(slots))
    while slots[slot]:
        known = u64(slots[slot])
        offset = u64(0)
        while offset < u64(k) and text[known + offset] == codes[u64(start) + offset]:
            offset += u64(1)
        if offset == u64(k):
            break
        slot = (slot + u64(1)) & u64(len(slots) - 1)
    return slot


@kernel
def _fill(text: Bytes, letters: Bytes, k: int, ids: NDArray, slots: NDArray, anchors: NDArray) -> None:
    """Fill the last three arrays of a KmerIndex from `text`, which `letters` repeats in ASCII."""
    anchor = min(k, _LONGEST_ANCHOR)
    run = 0
    for end in range(len(text)):
        run = run + 1 if text[end] < 4 else 0
        if run >= anchor:
            bit = _anchor_bit(letters, end + 1 - anchor, anchor, len(anchors))
            anchors[bit >> u64(6)] |= u64(1) << (bit & u64(63))
        if run >= k:
            start = end + 1 - k
            slot = _probe(text, slots, k, text, start, _hash(text, start, k))
            slots[slot] = ids[start] = slots[slot] or start


def build_index(sequences: Sequence[str], k: int) -> KmerIndex:
    """Index both strands of the sequences. A k-mer with an ambiguous base is left out."""
    forward = _CODES[np.frombuffer(f"N{'N'.join(sequences)}N".encode(), np.uint8)]
    text = np.concatenate([forward, 3 - forward[::-1]])
    text[text > 3] = _OTHER_IN_REFERENCE
    starts = np.cumsum([1, *(len(sequence) + 1 for sequence in sequences)])
    size = 1 << max(2 * len(text), 1024).bit_length()
    index = KmerIndex(
        k, text, starts, np.zeros(len(text), np.int32), np.zeros(size, np.int32), np.zeros(size // 4, u64)
    )
    _fill(text, np.frombuffer(b"ACGTNN", np.uint8)[text], k, index.ids, index.slots, index.anchors)
    return index


class Reads(NamedTuple):
    """Read n is `letters[starts[n]:stops[n]]`."""

    letters: Bytes
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]

    @classmethod
    def of(cls, sequences: Sequence[str]) -> "Reads":
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        stops = np.cumsum(lengths)
        return cls(np.frombuffer(bytearray("".join(sequences), "ascii"), np.uint8), stops - lengths, stops)

    @classmethod
    def of_rows(cls, letters: Bytes) -> "Reads":
        starts = np.arange(len(letters)) * letters.shape[1]
        return cls(letters.ravel(), starts, starts + letters.shape[1])


@inlined
def _may_match(anchors: NDArray[np.uint64], k: int, letters: Bytes, start: int, stop: int) -> bool:
    """False only if the read shares no k-mer with the reference."""
    anchor = min(k, _LONGEST_ANCHOR)
    for place in range(start + k - anchor, stop - anchor + 1, k - anchor + 1):
        bit = _anchor_bit(letters, place, anchor, len(anchors))
        if anchors[bit >> u64(6)] >> (bit & u64(63)) & u64(1):
            return True
    return False


@kernel
def _find(index: KmerIndex, letters: Bytes, start: int, stop: int, flip: bool, codes: Bytes, found: NDArray) -> int:
    """Put the ids of a read's k-mers, or those of its reverse complement, in `found`, and return their number."""
    k = index.k
    text = index.text
    ids = index.ids
    slots = index.slots
    length = stop - start
    for offset in range(u64(length)):
        code = _CODES[letters[u64(stop - 1) - offset if flip else u64(start) + offset]]
        codes[offset] = 3 - code if flip and code < 4 else code
    oldest = u64(1)
    for _ in range(k):
        oldest *= _MULTIPLIER
    count = 0
    place = 0
    while place + k <= length:
        value = _hash(codes, place, k)
        known = slots[_probe(text, slots, k, codes, place, value)]
        while not known and place + k < length:
            value = value * _MULTIPLIER + u64(codes[u64(place + k)]) - oldest * u64(codes[u64(place)])
            place += 1
            known = slots[_probe(text, slots, k, codes, place, value)]
        if not known:
            break
        shift = known - place
        while place + k <= length and text[u64(shift + place + k - 1)] == codes[u64(place + k - 1)]:
            found[u64(count)] = ids[u64(shift + place)]
            count += 1
            place += 1
    return count


@kernel
def count_kmers(index: KmerIndex, reads: Reads, mates: Reads, overlap_once: bool, counts: Counts) -> NDArray[np.int32]:
    """Add the reads' k-mers to `counts`, by id, and return how many each read or pair had.

    `mates` is empty, or holds each read's mate, which is counted on the first read's strand. With `overlap_once`, a
    k-mer that both mates hold is counted for the first alone.
    """
    longest = 0
    for group in (reads, mates):
        for number in range(len(group.starts)):
            longest = max(longest, group.stops[number] - group.starts[number])
    codes = np.empty(longest, np.uint8)
    found = np.empty(longest, np.int32)
    last_holder = np.zeros(len(counts) if len(mates.starts) and overlap_once else 0, np.int32)
    matches = np.zeros(len(reads.starts), np.int32)
    anchors = index.anchors
    k = index.k
    letters, starts, stops = reads
    mate_letters, mate_starts, mate_stops = mates
    for number in range(len(starts)):
        if _may_match(anchors, k, letters, starts[number], stops[number]):
            matches[number] = _find(index, letters, starts[number], stops[number], np.bool_(False), codes, found)
            for hit in range(u64(matches[number])):
                counts[u64(found[hit])] += 1
                if len(last_holder):
                    last_holder[u64(found[hit])] = number + 1
        if len(mate_starts) and _may_match(anchors, k, mate_letters, mate_starts[number], mate_stops[number]):
            hits = _find(index, mate_letters, mate_starts[number], mate_stops[number], np.bool_(True), codes, found)
            matches[number] += hits
            for hit in range(u64(hits)):
                counts[u64(found[hit])] += not overlap_once or last_holder[u64(found[hit])] != number + 1
    return matches


@kernel
def ids_at(index: KmerIndex, reads: Reads, offset: int) -> NDArray[np.int32]:
    """The id of the k-mer at `offset` in each read, or 0."""
    k = index.k
    text = index.text
    slots = index.slots
    letters, starts, stops = reads
    ids = np.zeros(len(starts), np.int32)
    codes = np.empty(k, np.uint8)
    for number in range(len(starts)):
        if starts[number] + offset + k <= stops[number]:
            for place in range(k):
                codes[place] = _CODES[letters[starts[number] + offset + place]]
            ids[number] = slots[_probe(text, slots, k, codes, 0, _hash(codes, 0, k))]
    return ids


NO_READS = Reads.of([])


def stranded_counts(index: KmerIndex, counts: Counts, sequence: int, strand: str) -> Counts:
    """The count of each k-mer of a sequence in reads that run `forward` (as it does), in `reverse`, or `both`."""
    forward, reverse = index.kmer_ids(sequence), index.kmer_ids(sequence, reverse=True)
    if strand == "both":
        return counts[forward] + counts[reverse] * (forward != reverse)  # a palindrome is in a read only once
    return counts[forward if strand == "forward" else reverse]
