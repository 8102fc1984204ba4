"""ViennaRNA's partition function, with the Turner 2004 energies."""

from dataclasses import dataclass, replace

import numpy as np
import RNA

from stemloop.formats.dotbracket import UNPAIRED, Constraint, PairTable, parse_structure
from stemloop.formats.records import with_cut
from stemloop.predictors.base import UNSATISFIABLE, Ensemble, Query
from stemloop.predictors.settings import STANDARD, Conditions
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


def model_details(conditions: Conditions) -> RNA.md:
    return RNA.md(
        temperature=float(conditions.temperature),
        salt=float(conditions.salt),
        circ=int(conditions.circular),
        gquad=int(conditions.g_quadruplexes),
    )


def fold_compound(query: Query, details: RNA.md, options: int = RNA.OPTION_DEFAULT) -> RNA.fold_compound:
    """ViennaRNA's object for the RNA, with its reactivities and its constraint."""
    compound = RNA.fold_compound(with_cut(query.sequence.translate(_ONLY_ACGU), query.cut), details, options)
    if query.reactivity is not None:
        values = np.nan_to_num(np.maximum(query.reactivity, 0), nan=-999.0)
        if query.probe == "dms":  # Deigan's one curve would misread its weak signal at G and U
            values[[letter not in "AC" for letter in query.sequence]] = -999.0
        compound.sc_add_SHAPE_deigan([-999.0, *values.tolist()], _SLOPE, _INTERCEPT, options)
    if query.constraint is not None:
        _constrain(compound, query.constraint)
    return compound


@dataclass(frozen=True)
class Vienna:
    method = "vienna"
    decoder = Decoder("mea", phi=-0.25, gamma=0.75)  # from benchmarks/thresholds.py

    conditions: Conditions = STANDARD

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble:
        length, details = len(query.sequence), model_details(self.conditions)
        if query.cut and details.circ:
            raise InputError("two strands cannot be circular")
        if query.cut or details.gquad:  # ViennaRNA cannot sample those
            samples = 0
        details.uniq_ML = int(samples > 0)
        compound = fold_compound(query, details)
        structure, energy = compound.mfe()
        if energy > _IMPOSSIBLE_ENERGY:
            if query.cut:  # two strands that can share no pair
                return self._apart(query)
            raise InputError(UNSATISFIABLE)
        compound.exp_params_rescale(energy)  # keeps very stable RNAs from overflowing
        binding = float("nan")
        if query.cut:
            _, first, second, bound, _ = compound.pf_dimer()
            # A constraint may rule out the strands alone.
            binding = bound - first - second if max(bound, first, second) < _IMPOSSIBLE_ENERGY else binding
        else:
            compound.pf()

        listed = compound.plist_from_probs(SMALLEST_PROBABILITY)
        found = [(e.i - 1, e.j - 1, e.p) for e in listed if e.type == RNA.PLIST_TYPE_BASEPAIR]
        i, j, p = np.array(found).reshape(-1, 3).T
        RNA.init_rand(seed)
        drawn = np.array([parse_structure(compound.pbacktrack()) for _ in range(samples)], np.int32)
        pairs = PairProbabilities(length, i.astype(np.int32), j.astype(np.int32), np.minimum(p, 1))
        marked = structure if details.gquad else ""
        return Ensemble(pairs, drawn.reshape(samples, length), with_quadruplexes=marked, binding_energy=binding)

    def _apart(self, query: Query) -> Ensemble:
        length = len(query.sequence)
        first, second = (self.predict(query.window(*ends), 0, 0) for ends in ((0, query.cut), (query.cut, length)))
        moved = replace(second.pairs, i=second.pairs.i + query.cut, j=second.pairs.j + query.cut)
        return Ensemble(
            PairProbabilities.summed(length, [first.pairs, moved]),
            np.empty((0, length), np.int32),
            with_quadruplexes=first.with_quadruplexes + second.with_quadruplexes,
        )
