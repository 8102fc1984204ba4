"""Building a library of families: for each, the models that find it and the profiles that fold it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from stemloop.families.estimation import AlignedMembers, estimate_model
from stemloop.families.models import NO_MODELS, FamilyModels
from stemloop.families.search import Hit, search
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.reader import is_stockholm, read_structures
from stemloop.formats.records import Record, length_of
from stemloop.formats.stockholm import Family, read_alignments
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name
from stemloop.predictors.homology.estimation import FEWEST_MEMBERS, aligned_to_first, close_groups, estimate_profile
from stemloop.predictors.homology.library import EMPTY, ProfileLibrary
from stemloop.predictors.homology.relatives import find_relatives
from stemloop.runtime.errors import InputError, located
from stemloop.runtime.parallel import batches, ordered_map

Alignment = tuple[Family, list[Record]]

LONGEST_MEMBER = 10_000  # bases
_BASES_PER_TASK = 50_000
# A family's members may be too unlike for one model, as mitochondrial tRNAs are to the others. Those that its models
# find poorly get a further model, from the members that are most like them.
_WELL_FOUND_BITS = 45
_MOST_MODELS = 10
_MEMBERS_OF_FURTHER_MODEL = 25
_MEMBERS_OF_LONG_MODEL = 10  # of RNAs that are not aligned, because aligning them is slow
_LONGEST_SPLIT = 600  # columns; a longer model finds all its members
_FEWEST_MISSED = 2
_RECOGNISED_EVALUE = 1e-3
_RECOGNISED_SHARE = 0.3  # of an RNA, from which a hit names its family
# A short piece of a family gets no model. It might be like another family, as the ends of a tmRNA are like a tRNA.
_FRAGMENT_SHARE = 0.7
_LONG_FRAGMENT = 200  # bases
_COVERED_SHARE = 0.75  # from which it needs no model of its own


@dataclass(frozen=True)
class FamilyLibrary:
    models: FamilyModels = NO_MODELS
    profiles: ProfileLibrary = EMPTY  # each under its family's key, or under "" if it has no family

    @classmethod
    def join(cls, parts: Iterable["FamilyLibrary"]) -> "FamilyLibrary":
        every = list(parts)
        return cls(
            FamilyModels.join(part.models for part in every), ProfileLibrary.join(part.profiles for part in every)
        )

    def without_alignments_of(self, keys: set[str]) -> "FamilyLibrary":
        """What came from whole structures stays, since no alignment of a consensus replaces it."""
        models, profiles = self.models, self.profiles
        is_kept = np.array([family.key not in keys for family in models.families], np.bool_) | ~models.is_from_alignment
        kept = np.flatnonzero(np.array([key not in keys for key in profiles.families], np.bool_) | profiles.is_complete)
        return FamilyLibrary(models.select(is_kept.tolist()), profiles.take(kept.tolist()))


def _best_hit(record: Record, models: FamilyModels, evalue: float = _RECOGNISED_EVALUE) -> Hit | None:
    return max(search(encode(record.sequence), models, evalue), key=lambda hit: hit.score, default=None)


def _models_of(family: Family, rows: Sequence[Record]) -> Iterator[FamilyModels]:
    yield (model := estimate_model(AlignedMembers.as_given(rows), family, is_from_alignment=True))
    if len(rows) <= _MEMBERS_OF_FURTHER_MODEL // 2 or model.lengths[0] > _LONGEST_SPLIT:
        return
    missed, wanted = list(rows), min(_WELL_FOUND_BITS, 0.6 * model.lengths[0])
    for _ in range(_MOST_MODELS - 1):
        missed = [row for row in missed if not (hit := _best_hit(row, model)) or hit.score < wanted]
        if len(missed) < _FEWEST_MISSED:
            return
        texts = [row.sequence for row in missed]
        centre = missed.pop(int(cdist(texts, texts, scorer=Indel.normalized_similarity).sum(axis=1).argmax()))
        (identity,) = cdist([centre.sequence], [row.sequence for row in rows], scorer=Indel.normalized_similarity)
        nearest = np.argsort(-identity, kind="stable")[: min(_MEMBERS_OF_FURTHER_MODEL, len(rows) // 3)]
        yield (
            model := estimate_model(AlignedMembers.as_given([rows[k] for k in nearest]), family, is_from_alignment=True)
        )


def _profiles_of(family: Family, rows: Sequence[Record]) -> Iterator[ProfileLibrary]:
    if all((row.structure == UNPAIRED).all() for row in rows if row.structure is not None):
        return  # a consensus without pairs is no evidence that the RNA has none
    relatives, allowed = find_relatives(rows, 1), np.ones(len(rows), np.bool_)
    groups = [*close_groups(rows, relatives, allowed)] or close_groups(rows, relatives, allowed, fewest=1)
    for group in groups:
        yield estimate_profile(AlignedMembers.as_given([rows[number] for number in group]), family.key)


def _from_some_alignments(alignments: Sequence[Alignment]) -> FamilyLibrary:
    return FamilyLibrary(
        FamilyModels.join(model for alignment in alignments for model in _models_of(*alignment)),
        ProfileLibrary.join(profile for alignment in alignments for profile in _profiles_of(*alignment)),
    )


def library_from_alignments(alignments: Iterable[Alignment], threads: int) -> FamilyLibrary:
    """Each alignment is used as it is given."""
    tasks = list(batches(alignments, lambda alignment: sum(map(length_of, alignment[1])), _BASES_PER_TASK))
    return FamilyLibrary.join(ordered_map(_from_some_alignments, tasks, threads))


def _profiles_and_hits(
    known: FamilyModels, groups: Sequence[Sequence[Record]]
) -> list[tuple[ProfileLibrary, Hit | None]]:
    results = []
    for members in groups:
        hit = _best_hit(members[0], known)
        is_recognised = hit and len(hit) >= _RECOGNISED_SHARE * len(members[0].sequence)
        results.append((estimate_profile(aligned_to_first(members), ""), hit if is_recognised else None))
    return results


def _covers(hit: Hit | None, record: Record) -> bool:
    return bool(hit and len(hit) >= _COVERED_SHARE * len(record.sequence) and hit.score >= _WELL_FOUND_BITS)


def library_from_structures(records: Sequence[Record], known: FamilyModels, threads: int) -> tuple[FamilyLibrary, int]:
    """Profiles of unaligned RNAs, with models of those that `known` does not find whole; and how many were not used.

    A group belongs to the known family that its `family` names, else to the one that it matches. If it matches none, it
    goes with the other RNAs of its `family`: to the known family that most of them match, else to a new one.
    """
    relatives = find_relatives(records, threads)
    groups = list(close_groups(records, relatives, np.ones(len(records), np.bool_)))
    tasks = [[records[number] for number in group] for group in groups]
    shares = list(batches(tasks, lambda members: sum(map(length_of, members)), 10 * _BASES_PER_TASK))
    results = [result for part in ordered_map(partial(_profiles_and_hits, known), shares, threads) for result in part]
    votes: dict[str, Counter[Family]] = defaultdict(Counter)
    for members, (_, hit) in zip(tasks, results, strict=True):
        votes[members[0].family].update([hit.family] if hit else [])

    columns = {family.key: length for family, length in reversed([*zip(known.families, known.lengths, strict=True)])}
    models, profiles = NO_MODELS, []
    for (centre, *_), (profile, hit) in zip(groups, results, strict=True):
        record, label = records[centre], records[centre].family
        by_label = votes[label].most_common(1)[0][0] if votes[label] else Family("", label)
        family = known.by_key.get(label) or (hit.family if hit else by_label if label else None)
        profiles.append(replace(profile, families=[family.key if family else ""]))
        is_fragment = family and len(record.sequence) < min(
            _LONG_FRAGMENT, _FRAGMENT_SHARE * columns.get(family.key, 0)
        )
        if family and not is_fragment and not _covers(hit, record) and not _covers(_best_hit(record, models), record):
            most = _MEMBERS_OF_FURTHER_MODEL if len(record.sequence) <= _LONGEST_SPLIT else _MEMBERS_OF_LONG_MODEL
            aligned = aligned_to_first([record, *(records[number] for number in relatives[centre].others[:most])])
            models = FamilyModels.join([models, estimate_model(aligned, family, is_from_alignment=False)])
    used = {number for centre, *_ in groups for number in (centre, *relatives[centre].others.tolist())}
    return FamilyLibrary(models, ProfileLibrary.join(profiles)), len(records) - len(used)


def extended_library(
    start: FamilyLibrary, alignments: Sequence[Alignment], structures: Sequence[Record], threads: int
) -> tuple[FamilyLibrary, int]:
    """The library with those families added or replaced, and how many of the structures could not be used."""
    kept = start.without_alignments_of({family.key for family, _ in alignments})
    library = FamilyLibrary.join([kept, library_from_alignments(alignments, threads)])
    further, left_out = library_from_structures(structures, library.models, threads)
    return FamilyLibrary.join([library, further]), left_out


def read_family_alignments(path: Path) -> Iterator[Alignment]:
    """The alignments of a Stockholm file. One that has no accession or name is called after the file."""
    with located(path):
        for family, rows in read_alignments(read_lines(path)):
            family = family._replace(name=family.name or family.accession or uncompressed_name(path).stem)
            if fault := next((row.fault for row in rows if row.fault), None):
                raise InputError(fault)
            if not rows or any(row.structure is None for row in rows):
                raise InputError(f"the family {family.key!r} needs members, and their structure in an SS_cons line")
            if len({len(row.sequence if row.columns is None else row.columns) for row in rows}) > 1:
                raise InputError(f"the rows of the family {family.key!r} differ in length")
            if (longest := max(map(length_of, rows))) > LONGEST_MEMBER:
                raise InputError(
                    f"the family {family.key!r} has an RNA of {longest:,} bases; the limit is {LONGEST_MEMBER:,}"
                )
            yield family, [replace(row, family=family.key) for row in rows]


def library_from_files(sources: Iterable[Path]) -> FamilyLibrary:
    """A user's own families, under their own names. RNAs that name none are called after their file or folder."""
    parts = []
    for source in sources:
        files = files_in([source], SUFFIXES)
        aligned = [file for file in files if is_stockholm(file)]
        alignments = [alignment for file in aligned for alignment in read_family_alignments(file)]
        unaligned: dict[str, list[Record]] = defaultdict(list)
        for record in read_structures([file for file in files if file not in aligned]) if files != aligned else ():
            record.family = record.family or uncompressed_name(source).stem
            unaligned[record.family].append(record)
        own = {name: library_from_structures(members, NO_MODELS, 1)[0] for name, members in unaligned.items()}
        too_small = [name for name, library in own.items() if not library.profiles.families]
        if too_small:
            raise InputError(
                f"{source}: the family {too_small[0]!r} needs {FEWEST_MEMBERS} different RNAs of about one length"
            )
        parts += [library_from_alignments(alignments, 1), *own.values()]
    return FamilyLibrary.join(parts)
