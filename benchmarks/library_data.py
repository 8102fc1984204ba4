"""The alignments and structures that go into the shipped library, and into the held-out one."""

import re
import tempfile
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

import stemloop
from common import TRAINING_STYLES, read_table, training_ids
from stemloop.datasets.homology_tools import blast_matches
from stemloop.formats.alphabet import LETTERS
from stemloop.formats.records import make_record
from stemloop.predictors.homology.families import read_family_alignments

STRUCTURE_STYLES = {name: style for name, style in TRAINING_STYLES.items() if name != "rfam_seed"}
STRUCTURE_STYLES |= dict.fromkeys(("crw_large_train", "pdb_dated_train", "pseudobase_train"), "complete")
# filtered_train_ids already leaves out what resembles the first sets, except for TR0's published overlap.
FIRST_TESTS = ("bprna_ts0", "bprna_vl0", "bprna_new", "archiveii_test", "pdb_sinc_test", "probing")
FURTHER_TESTS = ("pdb_recent_test", "pseudobase_test", "eternabench_test", "viral_elements")
IDENTITY, SSU_IDENTITY = 0.8, 0.9


def sequences_of(folder, *names):
    rows = (row for name in names for row in read_table(folder / f"{name}.tsv.gz", "sequence"))
    return sorted({row["sequence"].upper().replace("T", "U") for row in rows})


def accession(family):
    """Rfam's models of the introns cover only their cores, so the search cannot be left to name whole ones."""
    return {"group_I": "RF00028", "grp1": "RF00028", "group_II": "RF00029", "grp2": "RF00029"}.get(family, family)


def is_microrna(family):
    """Two fifths of Rfam's families are, and all have one shape."""
    return family.name.lower().startswith(("mir", "let-"))


def read_set(folder, name, style):
    """A few of CRW's sequences have letters that are no nucleotide's, which become N."""
    rows = read_table(folder / f"{name}.tsv.gz", "id", "family", "sequence", "structure")
    letters = (re.sub(f"[^{LETTERS}]", "N", row["sequence"].upper()) for row in rows)
    return [
        make_record(row["id"], 0, sequence, row["structure"], family=accession(row.get("family", "")), style=style)
        for row, sequence in zip(rows, letters, strict=True)
    ]


def everything(folder):
    """Rfam's alignments, and by set the structures."""
    structures = {name: read_set(folder, name, style) for name, style in STRUCTURE_STYLES.items()}
    return list(read_family_alignments(folder / "rfam14.9_seed.sto.gz")), structures


def resembling(sequences, tests, identity, threads):
    """Those within the identity of a test RNA: as a whole, or by BLASTN over 80% of the shorter of the two."""
    sequences, found = sorted(sequences, key=len), set()
    for start in range(0, len(sequences), 1000):
        block = sequences[start : start + 1000]
        ratio = 2 / identity - 1
        near = [test for test in tests if len(block[0]) / ratio - 1 <= len(test) <= len(block[-1]) * ratio + 1]
        cutoff = identity - 1e-6
        identities = cdist(block, near, scorer=Indel.normalized_similarity, score_cutoff=cutoff, workers=threads)
        found.update(block[k] for k in np.flatnonzero(identities.any(axis=1)))
    rest = [sequence for sequence in sequences if sequence not in found]
    with tempfile.TemporaryDirectory() as scratch:
        return found | {rest[k] for k in blast_matches(rest, tests, identity, Path(scratch), threads)}


def without(alignments, structures, sequences=frozenset(), families=frozenset()):
    kept = [(family, [row for row in rows if row.sequence not in sequences]) for family, rows in alignments]
    return (
        [(family, rows) for family, rows in kept if rows and family.accession not in families],
        {
            name: [record for record in records if record.sequence not in sequences]
            for name, records in structures.items()
        },
    )


def held_out(folder, threads):
    """`everything`, without the families of bpRNA-new and whatever resembles a test RNA."""
    alignments, structures = everything(folder)
    alignments, _ = without(alignments, {}, families={rna.family for rna in stemloop.read(folder / "bprna_new.tsv.gz")})
    allowed, judged, cleared = training_ids(folder), set(), set()
    for name in TRAINING_STYLES:
        for record in structures.get(name) or stemloop.read(folder / f"{name}.tsv.gz"):
            judged.add(record.sequence)
            cleared.update([record.sequence] * ((name, record.id) in allowed))
    for name in TRAINING_STYLES.keys() & structures.keys():
        structures[name] = [record for record in structures[name] if (name, record.id) in allowed]
    left = {rna.sequence for rnas in (*(rows for _, rows in alignments), *structures.values()) for rna in rnas}
    left -= judged - cleared
    left -= resembling(left - judged, sequences_of(folder, *FIRST_TESTS), IDENTITY, threads)
    further = sequences_of(folder, *FURTHER_TESTS) + sequences_of(folder.parent / "tertiary", "rna3d_test_index")
    left -= resembling(left, further, IDENTITY, threads)
    left -= resembling(left, sequences_of(folder, "ssu_test"), SSU_IDENTITY, threads)
    every = {rna.sequence for rnas in (*(rows for _, rows in alignments), *structures.values()) for rna in rnas}
    return without(alignments, structures, every - left)
