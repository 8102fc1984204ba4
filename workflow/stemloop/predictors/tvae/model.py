"""A trained TVAE with its profiles and its loop model: the predictor, and its file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stemloop.families.overlaps import best_hits
from stemloop.families.search import Hit, search
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import Constraint
from stemloop.formats.model_file import TVAE_FORMAT, Tensors, below, grouped, write_model
from stemloop.models.quantisation import dequantised, quantised
from stemloop.models.scorer import Scorer
from stemloop.models.settings import Architecture
from stemloop.predictors.base import Ensemble, Query
from stemloop.predictors.homology.domains import MOST_WEAK_EVALUE, Domain, find_domains, is_credited
from stemloop.predictors.homology.families import FamilyLibrary
from stemloop.predictors.homology.storage import library_from_parts, library_parts
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.tvae.batches import FEATURES, with_every_feature
from stemloop.predictors.tvae.calibration import Calibration
from stemloop.predictors.tvae.candidates import Candidates, find_candidates, supporting_family
from stemloop.predictors.tvae.draws import MEMBERS_PER_DRAW, member_probabilities
from stemloop.predictors.tvae.evidence import Evidence, loop_evidence
from stemloop.predictors.tvae.inference import allowed, certainly_paired, network_probabilities
from stemloop.structure.decoders import Decoder
from stemloop.structure.probabilities import SMALLEST_PROBABILITY, PairProbabilities

if TYPE_CHECKING:
    from stemloop.models.tvae import Tvae

_SAMPLE_PHI = -1.0
# The network learnt from simulated reactivities, which tell more than real ones do. Chosen on real validation data.
_REAL_PROBING_WEIGHT = 0.6


def _holds_its_pairs(constraint: Constraint, domain: Domain, length: int) -> bool:
    """Whether each of its bases that must pair has a forced partner within it."""
    own = slice(domain.start, domain.stop)
    partners = constraint.forced[own][~constraint.may_stay_unpaired[own]]
    return domain.stop - domain.start == length or bool(((domain.start <= partners) & (partners < domain.stop)).all())


class Gathered(NamedTuple):
    """What is known of an RNA before the network runs."""

    candidates: Candidates
    query: Query
    loop_samples: np.ndarray | None
    seed: int


@dataclass(frozen=True)
class TvaeModel:
    method = "tvae"

    scorer: Scorer
    evidence: Evidence
    calibration: Calibration = field(default_factory=Calibration)
    decoder: Decoder = Decoder("gha", -1.0, 1.0)  # noqa: RUF009 (it is frozen)
    notes: dict[str, Any] = field(default_factory=dict)
    style: str = "complete"

    @property
    def network(self) -> "Tvae":
        return self.scorer.module

    @property
    def library(self) -> FamilyLibrary:
        return FamilyLibrary(self.evidence.models, self.evidence.library)

    @property
    def loop_model(self) -> LoopModel | None:
        return self.evidence.loop_model

    def with_library(self, library: FamilyLibrary) -> "TvaeModel":
        return replace(self, evidence=replace(self.evidence, library=library.profiles, models=library.models))

    def locate(self, query: Query) -> tuple[list[Hit], list[Domain]]:
        """The families in the RNA, and the stretches to fold apart. No such stretch cuts a forced pair."""
        bases = encode(query.sequence)
        hits = best_hits(search(bases, self.evidence.models, MOST_WEAK_EVALUE))
        domains = find_domains(bases, hits, self.evidence.library, frees_tails=self.style == "complete")
        if query.constraint is not None:
            domains = [domain for domain in domains if _holds_its_pairs(query.constraint, domain, len(bases))]
        return [hit for hit in hits if is_credited(hit, len(bases))], domains

    def gather(self, query: Query, samples: int, seed: int) -> Gathered:
        if self.evidence.turner:  # a network from before those energies never saw reactivities
            query = replace(query, probing_weight=_REAL_PROBING_WEIGHT)
        loops = loop_evidence(self.evidence, query, samples, seed)
        candidates = find_candidates(loops, self.evidence, domain=query.domain)
        return Gathered(allowed(candidates, query.constraint), query, loops.samples, seed)

    def conclude(self, gathered: Sequence[Gathered], samples: int) -> list[Ensemble]:
        rnas, seeds = [rna.candidates for rna in gathered], [rna.seed for rna in gathered]
        draws = -(-samples // MEMBERS_PER_DRAW) if self.evidence.loop_model else samples
        rows = network_probabilities(self.scorer, rnas, [self.style == "complete"] * len(rnas), draws, seeds)
        return [self._ensemble(rna, *own) for rna, own in zip(gathered, rows, strict=True)]

    def _ensemble(self, rna: Gathered, predicted: PairProbabilities, draws: np.ndarray) -> Ensemble:
        candidates, constraint = rna.candidates, rna.query.constraint
        pairs, decode = self.calibration(candidates, predicted), replace(self.decoder, name="gha", phi=_SAMPLE_PHI)
        if constraint is not None:
            pairs = certainly_paired(pairs, ~constraint.may_stay_unpaired)
        if len(draws) and rna.loop_samples is not None:
            draws = member_probabilities(candidates, pairs.p, draws, rna.loop_samples)
        return Ensemble(
            pairs.select(pairs.p > SMALLEST_PROBABILITY),
            decode.each(pairs, draws, constraint),
            ("" if candidates.family in self.evidence.models.by_key else supporting_family(candidates),),
        )

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble:
        return self.conclude([self.gather(query, samples, seed)], samples)[0]

    def save(self, path: Path, *, quantise: bool = False) -> None:
        from stemloop.models.devices import weights_of

        weights = weights_of(self.network)
        loop_description, loop_tensors = self.evidence.loop_model.parts() if self.evidence.loop_model else (None, {})
        library_description, library_tensors = library_parts(self.library)
        groups = {
            "network": quantised(weights) if quantise else weights,
            **library_tensors,
            "loop": loop_tensors,
            "turner": self.evidence.turner.parts()[1] if self.evidence.turner else {},
        }
        description = {
            "architecture": asdict(self.network.architecture),
            "calibration": asdict(self.calibration),
            "decoder": asdict(self.decoder),
            "all_pairs": self.evidence.take_all,
            **library_description,
            "loop": loop_description,
            "has_turner": self.evidence.turner is not None,
            "encoder": self.network.language_model and self.network.language_model.description,
            "notes": self.notes,
        }
        write_model(path, TVAE_FORMAT, description, grouped(groups))

    @classmethod
    def from_parts(cls, description: dict[str, Any], tensors: Tensors) -> "TvaeModel":
        weights = with_every_feature(dequantised(below(tensors, "network")))
        scorer = Scorer(Architecture(**description["architecture"]), FEATURES, weights, description["encoder"])
        library = library_from_parts(description, tensors)
        loop_model = description["loop"] and LoopModel.from_parts(description["loop"], below(tensors, "loop"))
        turner = (
            LoopModel.from_parts(description["loop"], below(tensors, "turner")) if description["has_turner"] else None
        )
        calibration, decoder = Calibration(**description["calibration"]), Decoder(**description["decoder"])
        return cls(
            scorer,
            Evidence(loop_model, library.profiles, description["all_pairs"], library.models, turner),
            calibration,
            decoder,
            description["notes"],
        )
