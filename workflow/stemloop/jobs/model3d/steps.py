"""`model3d`: from sequences, with whatever else is known of them, to 3D models."""

import logging
import zlib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stemloop.formats.alphabet import encode
from stemloop.formats.coordinates import Chain, write_chain
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import stream_file
from stemloop.formats.records import Record
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in
from stemloop.jobs.model3d.files import model_name
from stemloop.jobs.model3d.options import BuildOptions
from stemloop.jobs.model3d.pairings import consensus_pairing, predicted_pairings
from stemloop.jobs.model3d.solved import solved_chains
from stemloop.jobs.model3d.targets import model_stems, read_targets
from stemloop.models.devices import choose_device
from stemloop.models.training import use_one_thread
from stemloop.paths import BUNDLED_NETWORKS
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import ordered_map, progress
from stemloop.structure.pairs import MIN_SPAN, to_dotbracket
from stemloop.tertiary.comparison import clashes
from stemloop.tertiary.matches import trust_by_place
from stemloop.tertiary.modelling import Evidence, gather_evidence
from stemloop.tertiary.modelling import build_models as ranked_models
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.predictor import GeometryModel

log = logging.getLogger(__name__)

_WHOLE = 0.7  # the share of an RNA that templates must cover for its model to rest on them


class _Target(NamedTuple):
    record: Record
    name: str
    evidence: Evidence
    source: str  # of the pairing


def _alignment_rows(alignments: Sequence[str], records: Sequence[Record]) -> dict[str, tuple[Record, list[Record]]]:
    """By sequence: its row, and all the rows of its alignment."""
    found: dict[str, tuple[Record, list[Record]]] = {}
    wanted = {record.sequence for record in records}
    for path in files_in(map(Path, alignments), SUFFIXES):
        rows = list(stream_file(path))
        if len({len(row.sequence if row.columns is None else row.columns) for row in rows}) > 1:
            raise InputError(f"{path}: its rows differ in length, so it is not one alignment")
        if not (own := {row.sequence: (row, rows) for row in rows if row.sequence in wanted}):
            raise InputError(f"{path}: none of the RNAs is a row of this alignment")
        found |= own
    return found


def _targets(records: Sequence[Record], options: BuildOptions, threads: int) -> list[_Target]:
    rows = _alignment_rows(options.alignments, records)
    solved = None if options.network == "none" else solved_chains(options)
    unknown = [record for record in records if record.structure is None and record.sequence not in rows]
    predicted, targets = iter(predicted_pairings(unknown, options.fold_model, threads) if unknown else ()), []
    for record, name in zip(records, model_stems(records), strict=True):
        if record.structure is not None:
            # A hairpin too tight to build opens up.
            can_form = np.abs(record.structure - np.arange(len(record.structure))) >= MIN_SPAN - 1
            source, pairing = (
                "given",
                Pairing.certain(encode(record.sequence), np.where(can_form, record.structure, -1)),
            )
        elif record.sequence in rows:
            source, pairing = "alignment", consensus_pairing(*rows[record.sequence], options.fold_model, threads)
        else:
            source, pairing = "predicted", next(predicted)
        evidence = gather_evidence(pairing, source == "given", solved) if solved else Evidence(pairing, (), ())
        if evidence.templates and source != "given":
            source = "template"
        targets.append(_Target(record, name, evidence, source))
    if options.templates and not any(own.template.is_users for target in targets for own in target.evidence.templates):
        log.warning("no RNA takes one of your templates: none aligns well enough")
    return targets


@cache
def _network(source: str, device: str) -> GeometryModel:
    use_one_thread()
    return GeometryModel.load(BUNDLED_NETWORKS["geometry"] if source == "bundled" else Path(source)).to(
        choose_device(device)
    )


def _template_columns(evidence: Evidence) -> dict[str, Any]:
    bases, matches = evidence.pairing.bases, evidence.templates
    coverage = np.mean(trust_by_place(matches, len(bases)) > 0)
    return {
        "template": ",".join(match.template.id for match in matches),
        "template_ranges": ",".join(f"{match.places[0] + 1}-{match.places[-1] + 1}" for match in matches),
        "template_identity": np.mean(bases[matches[0].places] == matches[0].bases) if matches else np.nan,
        "template_coverage": coverage,
        "motifs": len(evidence.motifs),
        "weak_matches": ",".join(own.match.template.id for own in evidence.chosen if not own.is_template),
    }


def _build(folder: Path, options: BuildOptions, target: _Target) -> list[dict[str, Any]]:
    record, evidence = target.record, target.evidence
    network = None if options.network == "none" else _network(options.network, options.device)
    of_templates, rows = _template_columns(evidence), []
    coverage, seed = of_templates["template_coverage"], zlib.crc32(record.sequence.encode(), options.seed)
    for rank, model in enumerate(ranked_models(evidence, network, options.models, options.starts, seed), 1):
        name = model_name(target.name, rank)
        chain = Chain(record.id, record.sequence, model.coordinates)
        write_chain(chain, model.confidence, folder / f"{name}.pdb", folder / f"{name}.cif")
        rows.append(
            {
                "id": record.id,
                "rank": rank,
                "file": f"{name}.pdb",
                "length": len(record.sequence),
                "basis": "template" if coverage >= _WHOLE else "partial" if coverage else "sketch",
                "expected_tm": model.expected_tm,
                "confidence": model.confidence.mean() if network else np.nan,
                "agreement": model.agreement,
                "clashes": clashes(model.coordinates),
                "pairs_from": target.source,
                **of_templates,
                "sequence": record.sequence,
                "structure": to_dotbracket(evidence.pairing.structure),
            }
        )
    return rows


def build_models(models: Path, built: Path, options: BuildOptions, threads: int) -> None:
    """Write each model into the folder `models`, and a row on it into the table `built`."""
    models.mkdir(exist_ok=True)
    records = read_targets(options.inputs)
    if options.templates and options.network == "none":
        raise InputError("templates work through the network, so network cannot be none")
    if options.network != "none":
        _network(options.network, options.device)
    targets, rows = _targets(records, options, threads), []
    processes = 1 if options.device == "gpu" else threads  # a forked worker cannot use CUDA
    with progress(len(targets), "RNA") as advance:
        for of_rna in ordered_map(partial(_build, models, options), targets, processes):
            rows += of_rna
            advance(1)
    write_frame(pd.DataFrame(rows), built)
