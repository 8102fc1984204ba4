"""Write resources/models/turner.safetensors: a loop model whose scores are the Turner 2004 energies, in units of kT.

ViennaRNA gives the energies of structures of random sequences, and least squares finds the scores that match them.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import RNA
from scipy import sparse
from scipy.sparse.linalg import lsqr

from stemloop.formats.alphabet import encode
from stemloop.paths import LOOP_MODEL
from stemloop.predictors.base import Query
from stemloop.predictors.loading import load_model
from stemloop.predictors.loop.features import design_matrix
from stemloop.structure.loop_terms import SIZE, count_entries
from stemloop.structure.pairs import to_dotbrackets

KT = 0.6163  # kcal/mol, at 37 °C
SEQUENCES = 25_000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("out", type=Path)
out = parser.parse_args().out

loop = load_model(LOOP_MODEL)
samplers = loop, replace(loop, scores=0.75 * loop.scores)  # the second draws rarer loops
rng, counts, rows, scores = np.random.default_rng(0), np.zeros(SIZE), [], []
for number in range(SEQUENCES):
    sequence = "".join(rng.choice(list("ACGU"), rng.integers(20, 110)))
    compound = RNA.fold_compound(sequence, RNA.md(), RNA.OPTION_EVAL_ONLY)
    samples = samplers[number % 2].predict(Query(sequence), 3, number).samples
    for structure, text in zip(samples, to_dotbrackets(samples), strict=True):
        count_entries(encode(sequence), structure, counts, 1.0)
        used = np.flatnonzero(counts != 0)
        rows.append((counts[used], used))
        scores.append(-compound.eval_structure(text) / KT)
        counts[used] = 0
starts = np.cumsum([0, *(len(used) for _, used in rows)])
design = design_matrix()
features = sparse.csr_array((*map(np.concatenate, zip(*rows, strict=True)), starts), (len(rows), SIZE)) @ design
parameters = lsqr(features, np.array(scores), damp=0.5, iter_lim=400)[0]
replace(loop, scores=design @ parameters, notes={}).save(out)
print(f"Error for a whole structure: {KT * np.std(features @ parameters - scores):.2f} kcal/mol")
