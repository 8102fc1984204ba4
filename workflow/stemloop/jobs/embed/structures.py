"""`embed`: secondary structures read off one attention head, which known structures choose."""

from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.formats.alphabet import encode
from stemloop.formats.frames import write_frame
from stemloop.formats.reader import read_records, read_structures
from stemloop.jobs.embed.options import ZeroShotOptions
from stemloop.language.embedding import embed_records, ready_encoder
from stemloop.language.zero_shot import THRESHOLDS, attention_structure, inf_by_threshold
from stemloop.runtime.errors import InputError
from stemloop.structure.metrics import PairCounts, count_pairs, scores
from stemloop.structure.pairs import to_dotbracket


def write_structures(heads: Path, structures: Path, options: ZeroShotOptions, threads: int) -> None:
    encoder = ready_encoder(options.encoder, options.device)
    records = read_records(map(Path, options.inputs))
    valid = read_structures([*map(Path, options.valid)])
    if not (valid := [record for record in valid if len(record.sequence) <= encoder.max_length]):
        raise InputError(f"embed.valid: every RNA is longer than the encoder's {encoder.max_length} bases")
    totals = np.zeros(1)
    for record, rna in zip(
        valid, embed_records(encoder, valid, "overlapping", lambda maps: maps, threads), strict=True
    ):
        assert rna.maps is not None and record.structure is not None
        totals = totals + [inf_by_threshold(own, encode(record.sequence), record.structure) for own in rna.maps]
    layers, numbers = np.divmod(np.arange(len(totals)), encoder.heads)
    best = {"threshold": THRESHOLDS[totals.argmax(axis=1)], "inf": totals.max(axis=1) / len(valid)}
    table = pd.DataFrame({"layer": layers + 1, "head": numbers + 1, **best})
    write_frame(table.sort_values("inf", ascending=False, kind="stable"), heads)

    head, rows, seen = int(best["inf"].argmax()), [], {record.sequence for record in valid}
    embedded = embed_records(encoder, records, "overlapping", lambda maps: maps[head : head + 1].clone(), threads)
    for record, rna in zip(records, embedded, strict=True):
        structure = attention_structure(np.asarray(rna.matrix), encode(record.sequence), best["threshold"][head])
        inf = np.nan
        if record.structure is not None and record.sequence not in seen:
            inf = float(scores(PairCounts(*map(np.array, count_pairs(structure, record.structure))))["inf"])
        rows.append((record.id, record.sequence, to_dotbracket(structure), inf))
    write_frame(pd.DataFrame(rows, columns=["id", "sequence", "structure", "inf"]), structures)
