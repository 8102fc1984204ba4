"""ViennaRNA's partition function, with the Turner 2004 energies at 37 °C."""

import numpy as np
import RNA

from stemloop.formats.dotbracket import UNPAIRED, Constraint, PairTable, parse_structure
from stemloop.predictors.base import UNSATISFIABLE, Ensemble, Query
from stemloop.runtime.errors import InputError
from stemloop.structure.decoders import Decoder
from stemloop.structure.probabilities import SMALLEST_PROBABILITY, PairProbabilities

# Deigan's pseudo-energies in kcal/mol, with the values of Hajdin et al. 2013, which are ViennaRNA's defaults.
_SLOPE = 1.8
_INTERCEPT = -0.6
_IMPOSSIBLE_ENERGY = 1e4  # kcal/mol; above it, no structure meets the constraint
_ONLY_ACGU = str.maketrans(dict.fromkeys("RYSWKMBDHVIPX", "N"))  # ViennaRNA gives some of these a meaning of its own


def _constrain(compound: RNA.fold_compound, constraint: Constraint) -> None:
    free = constraint.may_stay_unpaired
    forced = constraint.forced != UNPAIRED
    opens, closes = constraint.may_open, constraint.may_close
    symbols = np.select(
        [free & opens, free, forced & opens, forced, opens & closes, opens], [".", "x", "(", ")", "|", "<"], ">"
    )
    compound.hc_add_from_db("".join(symbols), RNA.CONSTRAINT_DB_DEFAULT | RNA.CONSTRAINT_DB_ENFORCE_BP)


def mfe_structure(sequence: str) -> PairTable:
    """[base]: the partners in ViennaRNA's structure of minimum free energy."""
    return parse_structure(RNA.fold(sequence.translate(_ONLY_ACGU))[0])


class Vienna:
    method = "vienna"
    decoder = Decoder("mea", phi=-0.25, gamma=0.75)  # from benchmarks/thresholds.py

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble:
        length = len(query.sequence)
        details = RNA.md()
        details.uniq_ML = int(samples > 0)
        compound = RNA.fold_compound(query.sequence.translate(_ONLY_ACGU), details)
        if query.reactivity is not None:
            values = np.nan_to_num(np.maximum(query.reactivity, 0), nan=-999.0)
            if query.probe == "dms":  # Deigan's one curve would misread its weak signal at G and U
                values[[letter not in "AC" for letter in query.sequence]] = -999.0
            compound.sc_add_SHAPE_deigan([-999.0, *values.tolist()], _SLOPE, _INTERCEPT)
        if query.constraint is not None:
            _constrain(compound, query.constraint)
        _, energy = compound.mfe()
        if energy > _IMPOSSIBLE_ENERGY:
            raise InputError(UNSATISFIABLE)
        compound.exp_params_rescale(energy)  # keeps very stable RNAs from overflowing
        compound.pf()

        found = [(e.i - 1, e.j - 1, e.p) for e in compound.plist_from_probs(SMALLEST_PROBABILITY)]
        i, j, p = np.array(found).reshape(-1, 3).T
        RNA.init_rand(seed)
        drawn = [parse_structure(compound.pbacktrack()) for _ in range(samples)]
        pairs = PairProbabilities(length, i.astype(np.int32), j.astype(np.int32), np.minimum(p, 1))
        return Ensemble(pairs, np.array(drawn, np.int32).reshape(samples, length))
