"""The paper's spike-ins: an equimolar pool of every way to fill a template's N positions, each counted whole."""

from itertools import product

import numpy as np

from stemloop.bias.coverage import Target, TargetCoverage
from stemloop.bias.features import is_gc, window_mfe
from stemloop.bias.kmers import stranded_counts
from stemloop.bias.library import Tally
from stemloop.bias.panel import Panel
from stemloop.formats.alphabet import encode
from stemloop.formats.annotation import Transcript
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import batches, ordered_map

MAX_VARIABLE_POSITIONS = 10


def spike_in_panel(template: str) -> Panel:
    template = template.upper().replace("U", "T")
    if not 1 <= template.count("N") <= MAX_VARIABLE_POSITIONS:
        raise InputError(f"bias.spike_in needs 1 to {MAX_VARIABLE_POSITIONS} N positions, not {template.count('N')}")
    pattern = template.replace("N", "{}")
    variants = [pattern.format(*bases) for bases in product("ACGT", repeat=template.count("N"))]
    return Panel(len(template), [], variants, [], 0, {})


def _gc_and_mfe(variants: list[str]) -> list[tuple[float, float]]:
    return [(is_gc(bases).mean(), window_mfe(bases, len(bases))[0]) for bases in map(encode, variants)]


def spike_in_target(panel: Panel, threads: int) -> Target:
    parts = ordered_map(_gc_and_mfe, list(batches(panel.sequences, lambda _: 1, 1000)), threads)
    gc, mfe = np.concatenate(list(parts)).T
    model = Transcript("spike-ins", "spike-ins", "spike-ins", "", "+")
    return Target(0, model, True, panel.sequences, gc, mfe, np.ones(len(gc), np.int64), None)


def spike_in_coverage(panel: Panel, tally: Tally, target: Target) -> TargetCoverage:
    counts = np.concatenate([stranded_counts(panel.index, tally.kmers, k, "both") for k in range(len(target.kmers))])
    if not counts.any():
        raise InputError("no read holds a whole spike-in; check the template in bias.spike_in")
    return TargetCoverage(target, counts, np.ones(len(counts)), np.full(len(counts), counts.mean()), None, None)
