"""The secondary structure that a 3D model starts from."""

from collections.abc import Sequence

from stemloop.comparative.folding import fold_set
from stemloop.comparative.sets import RnaSet
from stemloop.formats.alphabet import encode
from stemloop.formats.records import Record
from stemloop.jobs.consensus.options import ConsensusOptions
from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.folded import Folded
from stemloop.predictors.many import fold_records
from stemloop.predictors.muses import MemberProbabilities
from stemloop.runtime.config import resolve_options
from stemloop.structure.decoders import gha
from stemloop.structure.probabilities import PairProbabilities
from stemloop.tertiary.pairing import Pairing

_CONSENSUS_PHI = -0.7


def _as_pairing(folded: Folded) -> Pairing:
    return Pairing(encode(folded.sequence), folded.partners, folded.pairs)


def predicted_pairings(records: Sequence[Record], model: str | None, threads: int) -> list[Pairing]:
    settings = resolve_options("fold", FoldOptions, {"samples": 0, "model": model})
    return list(fold_records(records, settings, threads, _as_pairing))


def consensus_pairing(own: Record, rows: Sequence[Record], model: str | None, threads: int) -> Pairing:
    """The row `own`, folded together with the other rows of its alignment."""
    settings = resolve_options("consensus", ConsensusOptions, {"model": model}).folding()
    members = [Record(str(number), row.sequence, columns=row.columns) for number, row in enumerate([own, *rows])]
    pairing = _as_pairing(fold_set(RnaSet(own.id, members), settings, True, threads).members[0])
    if own.structure is None:
        return pairing
    # The alignment's own consensus counts as much as all the rows.
    pairs = MemberProbabilities.of([pairing.probabilities, PairProbabilities.certain(own.structure)]).blend([1, 1])
    return Pairing(pairing.bases, gha(pairs, _CONSENSUS_PHI), pairs)
