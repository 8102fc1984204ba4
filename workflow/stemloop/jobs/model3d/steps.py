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
from stemloop.formats.coordinates import Chain, read_chains, write_chain
from stemloop.formats.file_names import file_names
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import stream_file
from stemloop.formats.records import Record
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in
from stemloop.jobs.model3d.options import BuildOptions
from stemloop.jobs.model3d.pairings import consensus_pairing, predicted_pairings
from stemloop.jobs.model3d.targets import read_targets
from stemloop.models.devices import choose_device
from stemloop.models.training import use_one_thread
from stemloop.paths import BUNDLED_NETWORKS
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import ordered_map, progress
from stemloop.structure.pairs import MIN_SPAN, to_dotbracket
from stemloop.tertiary.assembly import build_model
from stemloop.tertiary.comparison import clashes
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.predictor import GeometryModel
from stemloop.tertiary.templates import Match, add_template_geometry, best_template, with_template_pairs

log = logging.getLogger(__name__)


class _Target(NamedTuple):
    record: Record
    name: str
    pairing: Pairing
    source: str  # of the pairing
    template: Match | None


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
    rows, templates = _alignment_rows(options.alignments, records), read_chains(map(Path, options.templates))
    unknown = [record for record in records if record.structure is None and record.sequence not in rows]
    predicted, targets = iter(predicted_pairings(unknown, options.fold_model, threads) if unknown else ()), []
    for record, name in zip(records, file_names(record.id for record in records), strict=True):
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
        if (template := best_template(pairing, templates)) and source != "given":
            source, pairing = "template", with_template_pairs(pairing, template)
        targets.append(_Target(record, name, pairing, source, template))
    if templates and not any(target.template for target in targets):
        log.warning("no template aligns well to any of the RNAs")
    return targets


@cache
def _network(source: str, device: str) -> GeometryModel:
    use_one_thread()
    return GeometryModel.load(BUNDLED_NETWORKS["geometry"] if source == "bundled" else Path(source)).to(
        choose_device(device)
    )


def _build(folder: Path, options: BuildOptions, target: _Target) -> dict[str, Any]:
    record, predicted = target.record, None
    if options.network != "none":
        predicted = _network(options.network, options.device).predict(target.pairing)
        if target.template:
            add_template_geometry(predicted, target.template)
    model = build_model(target.pairing, predicted, options.starts, zlib.crc32(record.sequence.encode(), options.seed))
    chain = Chain(record.id, record.sequence, model.coordinates)
    write_chain(chain, model.confidence, folder / f"{target.name}.pdb", folder / f"{target.name}.cif")
    return {
        "id": record.id,
        "file": f"{target.name}.pdb",
        "length": len(record.sequence),
        "confidence": model.confidence.mean() if predicted else np.nan,
        "agreement": model.agreement,
        "clashes": clashes(model.coordinates),
        "pairs_from": target.source,
        "template": target.template.template.id if target.template else "",
        "sequence": record.sequence,
        "structure": to_dotbracket(target.pairing.structure),
    }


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
        for row in ordered_map(partial(_build, models, options), targets, processes):
            rows.append(row)
            advance(1)
    write_frame(pd.DataFrame(rows), built)
