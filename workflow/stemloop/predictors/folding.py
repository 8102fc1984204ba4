"""Folding one RNA with any method: evidence in, a structure and its ensemble out."""

import logging
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED, Constraint, PairTable, parse_structure
from stemloop.formats.records import Reactivity, Record, with_cut
from stemloop.predictors.base import Ensemble, FamilyPredictor, Query
from stemloop.predictors.domains import domain_query, predict_with_domains
from stemloop.predictors.folded import Folded
from stemloop.predictors.loading import load_predictor
from stemloop.predictors.muses import MemberProbabilities
from stemloop.predictors.probing import agreement, normalised
from stemloop.predictors.settings import FoldSettings
from stemloop.predictors.windows import predict_in_windows
from stemloop.runtime.errors import InputError, located
from stemloop.runtime.parallel import batches
from stemloop.structure.decoders import Decoder, mea
from stemloop.structure.pairs import formable_part, to_dotbracket
from stemloop.structure.probabilities import PairProbabilities

if TYPE_CHECKING:
    from stemloop.families.search import Hit
    from stemloop.predictors.homology.domains import Domain

log = logging.getLogger(__name__)

MAX_LENGTH = 5_000_000
MAX_UNWINDOWED = 10_000  # bases of a circle, of two strands, or with G-quadruplexes
MAX_SAMPLED_BASES = 500_000_000
_BASES_AT_ONCE = 2500  # in the network


def chosen_decoder(settings: FoldSettings, default: Decoder) -> Decoder:
    """The method's own decoder, with what the settings change."""
    name = None if settings.decoder == "auto" else settings.decoder
    if name is None and (settings.phi is None) != (settings.gamma is None):
        name = "mea" if settings.phi is None else "gha"  # a threshold asks for its own decoder
    chosen: dict[str, Any] = {"name": name, "phi": settings.phi, "gamma": settings.gamma}
    return replace(default, **{key: value for key, value in chosen.items() if value is not None})


def check_size(record: Record, samples: int) -> None:
    length = len(record.sequence)
    if length > MAX_LENGTH:
        raise InputError(f"record {record.id!r} has {length:,} bases; the limit is {MAX_LENGTH:,}")
    if length * samples > MAX_SAMPLED_BASES:
        raise InputError(f"record {record.id!r} is long enough for at most {MAX_SAMPLED_BASES // length} samples")


def is_unwindowed(record: Record, settings: FoldSettings) -> bool:
    """Whether it must be folded in one piece. Raises an InputError if it is too long for that."""
    is_whole = bool(record.cut or settings.circular or settings.g_quadruplexes)
    if is_whole and (length := len(record.sequence)) > MAX_UNWINDOWED:
        limit = f"the limit for two strands, circles and G-quadruplexes is {MAX_UNWINDOWED:,}"
        raise InputError(f"record {record.id!r} has {length:,} bases; {limit}")
    return is_whole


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


class _Plan(NamedTuple):
    record: Record
    query: Query
    seed: int
    hits: "list[Hit]"
    domains: "list[Domain]"
    pieces: list[Query]


class StructurePredictor:
    """Folds records under one set of settings."""

    def __init__(self, settings: FoldSettings, two_strands: bool = False) -> None:
        self.settings = settings
        self.predictor = load_predictor(settings, two_strands)
        self._by_families = self.predictor if isinstance(self.predictor, FamilyPredictor) else None
        self.decoder = chosen_decoder(settings, self.predictor.decoder)

    def _window(self, record: Record) -> int:
        return len(record.sequence) if is_unwindowed(record, self.settings) else self.settings.window

    def query_of(self, record: Record) -> Query:
        constraint = record.constraint and _within_reach(record.constraint, record.sequence, self._window(record))
        reactivity = _usable_reactivity(record, self.settings)
        return Query(record.sequence, reactivity, constraint, probe=self.settings.probe, cut=record.cut)

    def families_in(self, query: Query) -> "list[Hit]":
        return self._by_families.locate(query)[0] if self._by_families else []

    def __call__(
        self, records: Sequence[Record], advance: Callable[[int], object] = lambda bases: None
    ) -> list[Folded]:
        """`advance` is told of the bases finished."""
        settings, by_families, plans = self.settings, self._by_families, []
        for record in records:
            with located(f"record {record.id!r}"):
                query = self.query_of(record)
                # Seeded by the sequence, so the draws do not depend on an RNA's name, its neighbours or the threads.
                seed = zlib.crc32(record.sequence.encode(), settings.seed) % 2**31
                hits, domains = by_families.locate(query) if by_families else ([], [])
                plans.append(_Plan(record, query, seed, hits, domains, self._pieces(query, domains)))
        concluded, results = self._concluded(plans), []
        for plan in plans:
            parts = [next(concluded) for _ in plan.pieces]
            how = self._window(plan.record), settings.samples, plan.seed, advance
            with located(f"record {plan.record.id!r}"):
                if parts and parts[0].pairs.length == len(plan.record.sequence):
                    advance((ensemble := parts[0]).pairs.length)
                elif by_families and parts:
                    folded = [*zip(plan.domains, parts, strict=True)]
                    ensemble = predict_with_domains(by_families, plan.query, folded, *how)
                else:
                    ensemble = predict_in_windows(self.predictor, plan.query, *how)
            results.append(self.decode(plan.record, plan.query, ensemble, plan.hits))
        return results

    def _pieces(self, query: Query, domains: "Sequence[Domain]") -> list[Query]:
        """What the network sees of an RNA: all of it, each of its domains, or nothing if it goes by windows."""
        length = len(query.sequence)
        if domains and domains[0].stop - domains[0].start == length:
            return [replace(query, domain=domains[0])]
        if domains:
            return [domain_query(query, domain) for domain in domains]
        return [query] if self._by_families and length <= self.settings.window else []

    def _concluded(self, plans: Sequence[_Plan]) -> Iterator[Ensemble]:
        """The ensemble of each piece, in order. The network runs on many at once."""
        predictor, samples = self._by_families, self.settings.samples
        pieces = ((plan, query) for plan in plans for query in plan.pieces)
        for batch in batches(pieces, lambda piece: len(piece[1].sequence), _BASES_AT_ONCE):
            assert predictor
            gathered = []
            for plan, query in batch:
                with located(f"record {plan.record.id!r}"):
                    gathered.append(predictor.gather(query, samples, plan.seed))
            yield from predictor.conclude(gathered, samples)

    def decode(self, record: Record, query: Query, ensemble: Ensemble, hits: "list[Hit]") -> Folded:
        settings, pairs, constraint, open_stretches = self.settings, ensemble.pairs, query.constraint, None
        with located(f"record {record.id!r}"):
            marked = ensemble.with_quadruplexes
            predicted = parse_structure(marked) if marked else self.decoder(pairs, constraint)
            structures = np.vstack([predicted, ensemble.samples])
            if record.constraint is not None and constraint is not None:
                _pair_stranded_bases(structures[1:], pairs, constraint)
                pairs = _impose(record.constraint.forced, pairs, structures)
            structure = to_dotbracket(structures[0])
            if marked:
                structure = "".join(mark if mark in "+~" else own for mark, own in zip(marked, structure, strict=True))
            if settings.accessibility:
                from stemloop.predictors.thermodynamics import accessibility

                open_stretches = accessibility(replace(query, constraint=record.constraint), settings)
        names = [*(str(hit.family) for hit in hits), *filter(None, ensemble.families)]
        fit = float("nan")
        if record.reactivity is not None:
            fit = agreement(encode(record.sequence), record.reactivity, settings.probe, structures[0])
        return Folded(
            id=record.id,
            sequence=with_cut(record.sequence, record.cut),
            structure=with_cut(structure, record.cut),
            partners=structures[0],
            sampled_partners=structures[1:],
            pairs=pairs,
            supported_by="; ".join(dict.fromkeys(names)) or "none" * bool(ensemble.families),
            families=hits,
            reactivity=record.reactivity,
            probing_agreement=fit,
            method=self.predictor.method,
            conditions=settings,
            binding_energy=ensemble.binding_energy,
            accessibility=open_stretches,
        )
