"""`pretrain`, first step: stream the RNAs into a corpus for training and one for validation."""

import json
import zlib
from collections import Counter
from pathlib import Path

from stemloop.datasets.corpus import corpus_writer
from stemloop.formats.reader import stream_records
from stemloop.jobs.pretrain.options import CorpusOptions
from stemloop.runtime.errors import InputError

_HELD_OUT_EVERY, _MOST_HELD_OUT = 30, 1000


def pack_corpus(corpus: Path, options: CorpusOptions) -> None:
    excluded = {record.sequence for record in stream_records(map(Path, options.exclude))}
    held, counts = set(), Counter(trained_on=0, bases=0, with_structure=0, excluded=0)
    with corpus_writer(corpus / "train") as add, corpus_writer(corpus / "valid") as hold:
        for record in stream_records(map(Path, options.valid)):
            held.add(record.sequence)
            hold(record)
        for record in stream_records(map(Path, options.data)):
            is_drawn = zlib.crc32(record.sequence.encode(), options.seed) % _HELD_OUT_EVERY == 0 or not held
            if record.sequence in excluded or record.sequence in held:
                counts.update(excluded=1)
            elif is_drawn and not options.valid and len(held) < _MOST_HELD_OUT:
                held.add(record.sequence)
                hold(record)
            else:
                add(record)
                counts.update(trained_on=1, bases=len(record.sequence), with_structure=record.structure is not None)
    if not counts["trained_on"]:
        raise InputError("pretrain.data: no RNA is left for training")
    (corpus / "counts.json").write_text(json.dumps({**counts, "validated_on": len(held)}))
