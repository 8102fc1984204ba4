"""`consensus`: from the users' files to structures, alignments and the pairs' evidence."""

import logging
from pathlib import Path

from stemloop.comparative.columns import ConsensusPair
from stemloop.comparative.folding import FoldedSet
from stemloop.comparative.sets import read_sets
from stemloop.formats.evidence import add_constraints, add_reactivities
from stemloop.formats.file_names import file_names
from stemloop.formats.stockholm import format_alignment
from stemloop.formats.tables import text_cell, write_result_rows
from stemloop.jobs.consensus.files import ConsensusFiles
from stemloop.jobs.consensus.options import ConsensusOptions, InputOptions
from stemloop.jobs.consensus.search import fold_with_relatives
from stemloop.jobs.consensus.views import MOST_CELLS, cells_of, view_of
from stemloop.jobs.fold.tables import COLUMNS, lines_in
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import store

log = logging.getLogger(__name__)

_SET_COLUMNS = (
    "set",
    "members",
    "left_out",
    "columns",
    "identity",
    "pairs",
    "covarying",
    "known_families",
    "alignment",
)
_NAMES_IN_WARNING = 5


def _set_row(folded: FoldedSet, alignment: Path) -> tuple[object, ...]:
    columns = folded.columns
    families = dict.fromkeys(
        str(hit.family) for rna in folded.members if rna.id not in folded.left_out for hit in rna.families
    )
    counts = len(folded.members), len(folded.left_out), len(columns.structure)
    pairs = len(columns.pairs), sum(pair.covaries for pair in columns.pairs)
    return (
        folded.name,
        *counts,
        round(columns.identity, 3),
        *pairs,
        tuple(families),
        f"{alignment.parent.name}/{alignment.name}",
    )


def _warn(what: str, names: list[str]) -> None:
    if names:
        shown = ", ".join(map(repr, names[:_NAMES_IN_WARNING])) + ", ..." * (len(names) > _NAMES_IN_WARNING)
        log.warning("%d %s: %s", len(names), what, shown)


def fold_inputs(files: ConsensusFiles, views: Path, options: InputOptions, threads: int) -> None:
    sets = read_sets(map(Path, options.inputs))
    records = [record for rnas in sets for record in rnas.records]
    add_reactivities(records, map(Path, options.reactivities))
    add_constraints(records, map(Path, options.constraints))
    files.alignments.mkdir(exist_ok=True)
    set_rows, pair_rows, shown, cells = [], list[tuple[object, ...]](), [], 0
    left_out, single = list[str](), list[str]()
    with files.structures.open("w", encoding="utf-8", newline="") as structures:
        structures.write("\t".join([*COLUMNS["structures"].split(), "family", "left_out"]) + "\n")
        for stem, folded in zip(
            file_names(rnas.name for rnas in sets), fold_with_relatives(sets, options, threads), strict=True
        ):
            name, alignment = text_cell(folded.name), files.alignments / f"{stem}.sto"
            structures.writelines(
                f"{lines_in('structures', rna)[:-1]}\t{name}\t{folded.left_out.get(rna.id, '')}\n"
                for rna in folded.members
            )
            alignment.write_text(format_alignment(folded.name, folded.alignment, folded.structure), encoding="utf-8")
            set_rows.append(_set_row(folded, alignment))
            for pair in folded.columns.pairs:
                pair_rows.append(
                    (folded.name, *(float(f"{cell:.3g}") if isinstance(cell, float) else cell for cell in pair))
                )
            left_out += folded.left_out
            single += [folded.name] * (len(set(folded.columns.rows)) == 1)
            if (cells := cells + cells_of(folded)) <= MOST_CELLS:
                shown.append(view_of(folded))
    write_result_rows(files.sets, _SET_COLUMNS, set_rows)
    write_result_rows(files.pairs, ("set", *ConsensusPair._fields), pair_rows)
    store(shown, views)
    _warn("RNA(s) are not like the rest of their set, and were folded alone", left_out)
    _warn(
        "set(s) have no two different relatives, so nothing was gained over `fold`; put relatives in one file", single
    )


def record_run(record: Path, options: ConsensusOptions) -> None:
    write_run_record(record, "consensus", options, ("numpy", "numba", "torch", "rapidfuzz"))
