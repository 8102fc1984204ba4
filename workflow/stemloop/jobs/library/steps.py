"""`library`: a model with the same network and new families."""

import logging
from collections import Counter
from pathlib import Path

import pandas as pd

from stemloop.formats.frames import write_frame
from stemloop.formats.reader import is_stockholm, read_structures
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in
from stemloop.jobs.library.options import LibraryOptions
from stemloop.predictors.homology.families import Alignment, FamilyLibrary, extended_library, read_family_alignments
from stemloop.predictors.loading import load_tvae
from stemloop.runtime.errors import InputError
from stemloop.runtime.provenance import write_run_record

log = logging.getLogger(__name__)


def _read_alignments(sources: list[str]) -> list[Alignment]:
    alignments: list[Alignment] = []
    for file in files_in(map(Path, sources), SUFFIXES):
        if not is_stockholm(file):
            raise InputError(f"{file}: this is no Stockholm file; give RNAs that are not aligned as library.structures")
        alignments += read_family_alignments(file)
    return alignments


def build_library(model: Path, families: Path, record: Path, options: LibraryOptions, threads: int) -> None:
    tvae = load_tvae(options.model)
    alignments = _read_alignments(options.alignments)
    structures = read_structures([*map(Path, options.structures)]) if options.structures else []
    start = tvae.library if options.keep_families else FamilyLibrary()
    library, left_out = extended_library(start, alignments, structures, threads)
    if not library.models.families and not library.profiles.families:
        raise InputError("library.structures: no three of the RNAs are related, so they make no family")
    if left_out:
        log.warning(
            "library.structures: %d RNA(s) have fewer than two relatives among the others, and are not used", left_out
        )
    tvae.with_library(library).save(model)

    given = {family.key for family, _ in alignments} | (library.models.by_key.keys() - start.models.by_key.keys())
    models = Counter(family.key for family in library.models.families)
    rows = [
        family._asdict()
        | {"models": models[key], "profiles": len(library.profiles.of_family.get(key, ())), "given": key in given}
        for key, family in library.models.by_key.items()
    ]
    write_frame(
        pd.DataFrame(rows, columns=["accession", "name", "description", "clan", "models", "profiles", "given"]),
        families,
    )
    write_run_record(
        record,
        "library",
        options,
        ("numpy", "numba", "rapidfuzz"),
        families=len(rows),
        given=len(given),
        left_out=left_out,
    )
