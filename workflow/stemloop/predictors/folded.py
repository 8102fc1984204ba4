"""One folded RNA, as `stemloop.fold` returns it. What costs time is worked out when it is first asked for."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Reactivity, with_cut
from stemloop.predictors.settings import Conditions
from stemloop.structure.ensembles import conformations, psdi
from stemloop.structure.helices import Helix, helices_of
from stemloop.structure.pairs import to_dotbrackets
from stemloop.structure.probabilities import PairProbabilities
from stemloop.structure.states import State, find_states

if TYPE_CHECKING:
    from stemloop.families.search import Hit
    from stemloop.predictors.changes import Change

_LONGEST_IN_REPR = 80


class Binding(NamedTuple):
    """How two strands bind. Each strand's positions count from its own first base."""

    energy: float  # kcal/mol: that of the bound ensemble, less those of the two strands alone; NaN if they cannot pair
    helices: list[Helix]  # between the strands: `first` lies in the first, and `last` in the second


@dataclass(frozen=True, repr=False)
class Folded:
    """Structures are dot-bracket text, and the arrays have one value a base. Two strands are written A&B."""

    id: str
    sequence: str
    structure: str
    partners: PairTable  # of `structure`, counted from 0; -1 where a base is unpaired
    sampled_partners: NDArray[np.int32]  # [sample, base]
    pairs: PairProbabilities
    supported_by: str  # the names of its families, "none", or "" from a method that knows no families
    families: "list[Hit]"  # where each lies, in order of place
    reactivity: Reactivity | None  # as it was given
    probing_agreement: float  # of the structure with the reactivities, as an AUROC; NaN without them
    method: str
    conditions: Conditions
    binding_energy: float  # NaN for one strand
    accessibility: NDArray[np.float64] | None  # [start]: the chance that the stretch from there is wholly unpaired
    variants: "list[Change]" = field(default_factory=list)

    def __repr__(self) -> str:
        shown = self.structure if len(self.structure) <= _LONGEST_IN_REPR else f"{self.structure[:_LONGEST_IN_REPR]}…"
        return f"<Folded {self.id!r}, {len(self.partners):,} nt: {shown} ({self.energy:.2f} kcal/mol)>"

    def _repr_svg_(self) -> str | None:
        """The drawing that a notebook shows."""
        from stemloop.structure.drawing import LONGEST_DRAWN, confidence_svg

        if len(self.partners) > LONGEST_DRAWN:
            return None
        return confidence_svg(self.id, self.sequence, self.structure, self.base_confidence)

    @property
    def cut(self) -> int:
        """Of two strands, the length of the first; else 0."""
        return max(self.sequence.find("&"), 0)

    @cached_property
    def samples(self) -> list[str]:
        return [with_cut(text, self.cut) for text in to_dotbrackets(self.sampled_partners)]

    @cached_property
    def base_confidence(self) -> NDArray[np.float64]:
        return self.pairs.confidence(self.partners)

    @cached_property
    def base_entropy(self) -> NDArray[np.float64]:
        return self.pairs.entropy()

    @property
    def confidence(self) -> float:
        return float(self.base_confidence.mean())

    @property
    def pair_confidence(self) -> float:
        """The mean probability of the predicted pairs: the share expected to be right. NaN if there is none."""
        is_paired = self.partners != UNPAIRED
        return float(self.base_confidence[is_paired].mean()) if is_paired.any() else float("nan")

    @property
    def entropy(self) -> float:
        return float(self.base_entropy.mean())

    @property
    def psdi(self) -> float:
        return psdi(self.sampled_partners)

    @property
    def conformations(self) -> list[tuple[str, float]]:
        return conformations(self.samples)

    @cached_property
    def states(self) -> list[State]:
        return find_states(self.sampled_partners, self.pairs, self.partners)

    @cached_property
    def energy(self) -> float:
        """The Turner energy of the structure's nested part, in kcal/mol."""
        from stemloop.predictors.thermodynamics import written_energy

        if self.cut or self.conditions.g_quadruplexes:
            bases, marks = (text.replace("&", "") for text in (self.sequence, self.structure))
            return written_energy(bases, marks, self.conditions, self.cut)
        return self.energy_of(self.partners)

    def energy_of(self, partners: PairTable) -> float:
        from stemloop.predictors.thermodynamics import turner_energy

        return turner_energy(self.sequence, partners, self.conditions)

    @property
    def binding(self) -> Binding | None:
        if not self.cut:
            return None
        i = np.flatnonzero(self.partners[: self.cut] >= self.cut)
        return Binding(self.binding_energy, helices_of(i, self.partners[i] - self.cut, 1))
