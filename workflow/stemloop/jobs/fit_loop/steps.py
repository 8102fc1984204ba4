"""`fit_loop`: from known structures to a loop model with its thresholds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from stemloop.datasets.holdout import hold_out
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.model_file import LOOP_FORMAT, read_model
from stemloop.formats.reader import read_structures
from stemloop.formats.records import Record
from stemloop.jobs.fit_loop.files import FitLoopTables
from stemloop.jobs.fit_loop.options import FitLoopOptions
from stemloop.predictors.base import Query
from stemloop.predictors.loop.fit import Example, as_example, fit_scores
from stemloop.predictors.loop.fit_probing import fit_probing_curves
from stemloop.predictors.loop.model import LoopModel
from stemloop.runtime.errors import InputError
from stemloop.runtime.provenance import write_run_record
from stemloop.structure.tuning import choose_decoder

_LONGEST_SCORED = 2000  # validation and probing RNAs are folded whole
_FAMILY_EXPONENT = 0.3  # a family of n RNAs weighs n ** 0.3, so that large ones do not take over


def _examples(records: Sequence[Record], options: FitLoopOptions) -> tuple[list[Example], list[float], Counter[str]]:
    """The usable records with their shares, and how many were left out for each reason."""
    examples, families, left_out = [], [], Counter[str]()
    for record in records:
        if len(record.sequence) > options.max_length:
            left_out["more bases than max_length"] += 1
        elif np.mean(record.structure != UNPAIRED) < options.min_paired:
            left_out["fewer paired bases than min_paired"] += 1
        elif (example := as_example(record)) is None:
            left_out["an interior loop of over 30 bases"] += 1
        else:
            examples.append(example)
            families.append(record.family)
    sizes = Counter(families)
    weights = np.array([sizes[family] ** (_FAMILY_EXPONENT - 1) for family in families])
    return examples, (weights / weights.sum()).tolist(), left_out


def _scorable(records: Sequence[Record]) -> list[Record]:
    if too_long := next((record for record in records if len(record.sequence) > _LONGEST_SCORED), None):
        raise InputError(f"record {too_long.id!r} is too long to validate on; the limit is {_LONGEST_SCORED} bases")
    return list(records)


def _probed(sources: Sequence[str], key: str) -> list[Record]:
    probed = _scorable([row for source in sources for row in read_structures([Path(source)])])
    if unprobed := next((row for row in probed if row.reactivity is None), None):
        raise InputError(f"fit_loop.{key}: record {unprobed.id!r} has no reactivities")
    return probed


def fit_loop(
    bundled_model: Path, model: Path, tables: FitLoopTables, record: Path, options: FitLoopOptions, threads: int
) -> None:
    sets = [read_structures([Path(source)]) for source in options.data]
    shares = options.shares or [float(len(rows)) for rows in sets]
    if len(shares) != len(sets):
        raise InputError(f"fit_loop.shares has {len(shares)} values for {len(sets)} entries of data")
    valid = [_scorable(read_structures([Path(source)])) for source in options.valid]
    if not valid:
        sets, held = hold_out(sets, options.seed)
        valid = [_scorable(held)]
    shape, dms = _probed(options.probing, "probing"), _probed(options.dms, "dms")

    examples, weights, left_out = [], [], Counter[str]()
    for rows, share in zip(sets, shares, strict=True):
        usable, within_set, reasons = _examples(rows, options)
        examples += usable
        weights += [share * weight for weight in within_set]
        left_out += reasons
    if not examples:
        raise InputError(f"fit_loop.data has no RNA to fit on (left out: {dict(left_out) or 'all, for validation'})")

    losses: list[str] = []
    scores = fit_scores(
        examples,
        np.array(weights),
        steps=options.steps,
        batch_size=options.batch_size,
        learning_rate=options.learning_rate,
        penalty=options.penalty,
        seed=options.seed,
        threads=threads,
        on_step=lambda step, loss: losses.append(f"{step}\t{loss:.5f}\n"),
    )
    bundled = LoopModel.from_parts(*read_model(bundled_model, LOOP_FORMAT))
    fitted = LoopModel(scores.astype(np.float32).astype(np.float64), bundled.probing, bundled.decoder)
    decoder, trials = choose_decoder(
        [
            [
                (fitted.predict(Query(row.sequence), 0, 0).pairs, row.structure)
                for row in rows
                if row.structure is not None
            ]
            for rows in valid
        ]
    )
    notes = {"fitted_on": len(examples), "validated_on": sum(map(len, valid)), "left_out": dict(left_out)}
    probing = fit_probing_curves(shape, "shape")[0] if shape else bundled.probing
    dms_curves = fit_probing_curves(dms, "dms") if dms else bundled.dms
    replace(fitted, probing=probing, dms=dms_curves, decoder=decoder, notes=notes).save(model)
    tables.loss.write_text("step\tloss\n" + "".join(losses))
    tables.thresholds.write_text(
        "decoder\tthreshold\tf1\n" + "".join(f"{name}\t{at}\t{f1:.4f}\n" for name, at, f1 in trials)
    )
    write_run_record(record, "fit_loop", options, ("numpy", "numba", "scipy"), {}, decoder=vars(decoder), **notes)
