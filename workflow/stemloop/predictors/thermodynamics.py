"""What ViennaRNA's Turner energies say of any method's RNA: the energy of a structure, and which stretches are open."""

from itertools import pairwise

import numpy as np
import RNA
from numpy.typing import NDArray

from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.predictors.base import Query
from stemloop.predictors.settings import Conditions, FoldSettings
from stemloop.predictors.vienna import fold_compound, model_details
from stemloop.runtime.errors import InputError
from stemloop.structure.pairs import formable_part, to_dotbracket

_LONGEST_EVALUATED = 32_000  # ViennaRNA's pair tables hold 16-bit numbers
_PIECE = 10_000  # bases


def written_energy(sequence: str, structure: str, conditions: Conditions, cut: int = 0) -> float:
    """In kcal/mol, of a structure that ViennaRNA could have written."""
    compound = fold_compound(Query(sequence, cut=cut), model_details(conditions), RNA.OPTION_EVAL_ONLY)
    return round(compound.eval_structure(structure), 2)


def turner_energy(sequence: str, partners: PairTable, conditions: Conditions) -> float:
    """In kcal/mol, of the structure's nested, canonical part. NaN if one of its domains is too long for ViennaRNA."""
    nested, length = formable_part(encode(sequence), partners), len(sequence)
    structure = to_dotbracket(nested)
    if length <= _LONGEST_EVALUATED:
        return written_energy(sequence, structure, conditions)
    # Domains add up, if each keeps the bases beside it, which dangle on it.
    depth = np.cumsum(np.where(nested == UNPAIRED, 0, np.sign(nested - np.arange(length))))
    gaps = np.flatnonzero(depth == 0) + 1
    cuts = np.unique([0, *gaps[np.searchsorted(gaps, range(_PIECE, length, _PIECE))], length])
    if np.diff(cuts).max() > _LONGEST_EVALUATED:
        return float("nan")
    total = 0.0
    for start, stop in pairwise(cuts.tolist()):
        before, after = int(start > 0), int(stop < length)
        piece = "." * before + structure[start:stop] + "." * after
        total += written_energy(sequence[start - before : stop + after], piece, conditions)
    return round(total, 2)


def accessibility(query: Query, settings: FoldSettings) -> NDArray[np.float64]:
    """[start]: the probability that the `settings.accessibility` bases from there are all unpaired, as in RNAplfold."""
    if query.cut or settings.circular or settings.g_quadruplexes:
        raise InputError("accessibility is computed only for one linear strand, without G-quadruplexes")
    if query.constraint is not None and not query.constraint.may_stay_unpaired.all():
        raise InputError("accessibility honours only constraints that keep bases unpaired (x), since it folds locally")
    length, stretch, window = len(query.sequence), settings.accessibility, settings.accessibility_window
    if stretch > window:
        raise InputError(
            f"accessibility: a stretch of {stretch} bases does not fit an accessibility_window of {window}"
        )
    chances = np.ones(max(length - stretch + 1, 0))
    details = model_details(settings)
    details.window_size = min(window, length)
    # Pairs nearly as wide as the window would leave bases at its edges too open (Lange et al. 2012).
    details.max_bp_span = min(
        settings.accessibility_span or (length if length <= window else 3 * window // 4), window, length
    )

    def keep(values: list[float], _size: int, end: int, _most: int, kind: int, _data: None) -> None:
        if kind & RNA.PROBS_WINDOW_UP and end >= stretch:
            chances[end - stretch] = values[stretch]

    if len(chances):
        fold_compound(query, details, RNA.OPTION_PF | RNA.OPTION_WINDOW).probs_window(
            stretch, RNA.PROBS_WINDOW_UP, keep
        )
    return chances.clip(0, 1)
