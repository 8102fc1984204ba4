"""Choose the vienna method's decoder and thresholds, on the validation sets from prepare_training.py."""

import argparse
from pathlib import Path

import stemloop
from stemloop.structure.tuning import choose_decoder

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--training", type=Path, default=Path("results/training"))
sets = []
for path in sorted(parser.parse_args().training.glob("valid_*.tsv")):
    records = stemloop.read(path)
    results = stemloop.fold(records, method="vienna", samples=0, threads=2)
    sets.append([(result.pairs, record.structure) for result, record in zip(results, records, strict=True)])
decoder, trials = choose_decoder(sets)
for trial in trials:
    print(*trial, sep="\t")
print(decoder)
