"""Folding one RNA with any method: evidence in, a structure and its ensemble out."""

import logging
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED, Constraint, PairTable
from stemloop.formats.records import Reactivity, Record
from stemloop.predictors.base import Ensemble, FamilyPredictor, Query
from stemloop.predictors.domains import predict_with_domains
from stemloop.predictors.loading import load_predictor
from stemloop.predictors.muses import MemberProbabilities
from stemloop.predictors.probing import agreement, normalised
from stemloop.predictors.settings import FoldSettings
from stemloop.predictors.windows import predict_in_windows
from stemloop.runtime.errors import InputError, located
from stemloop.structure.decoders import Decoder, mea
from stemloop.structure.ensembles import conformations, psdi
from stemloop.structure.pairs import formable_part, to_dotbrackets
from stemloop.structure.probabilities import PairProbabilities

if TYPE_CHECKING:
    from stemloop.families.search import Hit

log = logging.getLogger(__name__)

MAX_LENGTH = 5_000_000
MAX_SAMPLED_BASES = 500_000_000


def chosen_decoder(settings: FoldSettings, default: Decoder) -> Decoder:
    """The method's own decoder, with what the settings change."""
    name = None if settings.decoder == "auto" else settings.decoder
    if name is None and (settings.phi is None) != (settings.gamma is None):
        name = "mea" if settings.phi is None else "gha"  # a threshold asks for its own decoder
    chosen: dict[str, Any] = {"name": name, "phi": settings.phi, "gamma": settings.gamma}
    return replace(default, **{key: value for key, value in chosen.items() if value is not None})


@dataclass(frozen=True)
class Folded:
    """One folded RNA. Structures are dot-bracket text, and the arrays have one value a base."""

    id: str
    sequence: str
    structure: str
    samples: list[str]
    pairs: PairProbabilities
    base_confidence: NDArray[np.float64]
    base_entropy: NDArray[np.float64]
    psdi: float
    supported_by: str  # the names of its families, "none", or "" from a method that knows no families
    families: "list[Hit]"  # where each lies, in order of place
    reactivity: Reactivity | None  # as it was given
    probing_agreement: float  # of the structure with the reactivities, as an AUROC; NaN without them

    @property
    def confidence(self) -> float:
        return float(self.base_confidence.mean())

    @property
    def pair_confidence(self) -> float:
        """The mean probability of the predicted pairs: the share expected to be right. NaN if there is none."""
        is_paired = np.frombuffer(self.structure.encode(), np.uint8) != ord(".")
        return float(self.base_confidence[is_paired].mean()) if is_paired.any() else float("nan")

    @property
    def entropy(self) -> float:
        return float(self.base_entropy.mean())

    @property
    def conformations(self) -> list[tuple[str, float]]:
        return conformations(self.samples)


def check_size(record: Record, samples: int) -> None:
    length = len(record.sequence)
    if length > MAX_LENGTH:
        raise InputError(f"record {record.id!r} has {length:,} bases; the limit is {MAX_LENGTH:,}")
    if length * samples > MAX_SAMPLED_BASES:
        raise InputError(f"record {record.id!r} is long enough for at most {MAX_SAMPLED_BASES // length} samples")


def _usable_reactivity(record: Record, settings: FoldSettings) -> Reactivity | None:
    if record.reactivity is None or not settings.rescale_reactivities:
        return record.reactivity
    reactivity, divisor = normalised(encode(record.sequence), record.reactivity, settings.probe)
    if divisor != 1:
        log.warning("record %r: its reactivities are not normalised, and were divided by %.3g", record.id, divisor)
    return reactivity


def _within_reach(constraint: Constraint, sequence: str, window: int) -> Constraint:
    """Forced pairs that cross, are not canonical or outspan a window are kept from the model, and added afterwards."""
    kept = formable_part(encode(sequence), constraint.forced) != UNPAIRED
    if len(sequence) > window:
        kept &= np.abs(constraint.forced - np.arange(len(sequence))) < window // 2
    return constraint.keep_forced(kept, had_partner=constraint.forced != UNPAIRED)


def _pair_stranded_bases(samples: NDArray[np.int32], pairs: PairProbabilities, constraint: Constraint) -> None:
    """Stitching a sample from windows can leave a base unpaired that must pair. Mend it with the least change."""
    required = ~constraint.may_stay_unpaired
    for sample in samples:
        if (sample[required] == UNPAIRED).any():
            sample[:] = mea(
                MemberProbabilities.of([PairProbabilities.certain(sample), pairs]).blend([0.9, 0.1]), 1.0, required
            )


def _impose(forced: PairTable, pairs: PairProbabilities, structures: NDArray[np.int32]) -> PairProbabilities:
    """Write the forced pairs into the structures, and return probabilities that are certain of them."""
    is_forced = forced != UNPAIRED
    structures[:, is_forced] = forced[is_forced]
    rest = pairs.select(~(is_forced[pairs.i] | is_forced[pairs.j]))
    sure = PairProbabilities.certain(forced)
    return PairProbabilities(
        len(forced), np.append(rest.i, sure.i), np.append(rest.j, sure.j), np.append(rest.p, sure.p)
    )


class StructurePredictor:
    """Folds records under one set of settings."""

    def __init__(self, settings: FoldSettings) -> None:
        self.settings = settings
        self.predictor = load_predictor(
            settings.method, settings.model, settings.families, settings.style, settings.device
        )
        self._by_families = self.predictor if isinstance(self.predictor, FamilyPredictor) else None
        self.decoder = chosen_decoder(settings, self.predictor.decoder)

    def query_of(self, record: Record) -> Query:
        constraint = record.constraint and _within_reach(record.constraint, record.sequence, self.settings.window)
        return Query(record.sequence, _usable_reactivity(record, self.settings), constraint, probe=self.settings.probe)

    def families_in(self, query: Query) -> "list[Hit]":
        return self._by_families.locate(query)[0] if self._by_families else []

    def __call__(
        self, records: Sequence[Record], advance: Callable[[int], object] = lambda bases: None
    ) -> list[Folded]:
        """`advance` is told of the bases finished."""
        settings, predictor = self.settings, self.predictor
        constraints, hits, ensembles, gathered = [], [], {}, {}
        for number, record in enumerate(records):
            with located(f"record {record.id!r}"):
                length = len(record.sequence)
                query = self.query_of(record)
                # Seeded by the sequence, so the draws do not depend on an RNA's name, its neighbours or the threads.
                seed = zlib.crc32(record.sequence.encode(), settings.seed) % 2**31
                how = settings.window, settings.samples, seed, advance
                found, domains = self._by_families.locate(query) if self._by_families else ([], [])
                constraints.append(query.constraint)
                hits.append(found)
                is_one_piece = domains[0].stop - domains[0].start == length if domains else length <= settings.window
                if self._by_families and is_one_piece:
                    query = replace(query, domain=domains[0] if domains else None)
                    gathered[number] = self._by_families.gather(query, settings.samples, seed)
                    advance(length)
                elif self._by_families and domains:
                    ensembles[number] = predict_with_domains(self._by_families, query, domains, *how)
                else:
                    ensembles[number] = predict_in_windows(predictor, query, *how)
        if self._by_families and gathered:
            concluded = self._by_families.conclude([*gathered.values()], settings.samples)
            ensembles.update(zip(gathered, concluded, strict=True))
        return [self.decode(record, constraints[k], ensembles[k], hits[k]) for k, record in enumerate(records)]

    def decode(self, record: Record, constraint: Constraint | None, ensemble: Ensemble, hits: "list[Hit]") -> Folded:
        with located(f"record {record.id!r}"):
            pairs = ensemble.pairs
            structures = np.vstack([self.decoder(pairs, constraint), ensemble.samples])
            if record.constraint is not None and constraint is not None:
                _pair_stranded_bases(structures[1:], pairs, constraint)
                pairs = _impose(record.constraint.forced, pairs, structures)
            structure, *samples = to_dotbrackets(structures)
        confidence, diversity = pairs.confidence(structures[0]), psdi(structures[1:])
        names = [*(str(hit.family) for hit in hits), *filter(None, ensemble.families)]
        support = "; ".join(dict.fromkeys(names)) or "none" * bool(ensemble.families)
        fit = float("nan")
        if record.reactivity is not None:
            fit = agreement(encode(record.sequence), record.reactivity, self.settings.probe, structures[0])
        return Folded(
            record.id,
            record.sequence,
            structure,
            samples,
            pairs,
            confidence,
            pairs.entropy(),
            diversity,
            support,
            hits,
            record.reactivity,
            fit,
        )
