"""Folding one set of related RNAs, from its records to their structures and alignment."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from stemloop.comparative.alignment import Row, aligned, placed, with_insertions
from stemloop.comparative.columns import Columns, summarise
from stemloop.comparative.known import KnownFamilies
from stemloop.comparative.members import Member
from stemloop.comparative.network import load_network
from stemloop.comparative.rounds import Informed, Representatives, Rounds
from stemloop.comparative.selection import representatives
from stemloop.comparative.sets import RnaSet, given_columns
from stemloop.formats.records import Record, length_of
from stemloop.paths import CONSENSUS_NETWORK
from stemloop.predictors.base import Ensemble, Query
from stemloop.predictors.folded import Folded
from stemloop.predictors.folding import StructurePredictor
from stemloop.predictors.loading import load_predictor
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.many import fold_records
from stemloop.predictors.settings import FoldSettings
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.predictors.tvae.inference import allowed, certainly_paired, network_probabilities
from stemloop.runtime.errors import located
from stemloop.runtime.parallel import batches, ordered_map
from stemloop.structure.probabilities import SMALLEST_PROBABILITY, PairProbabilities

UNRELATED = "no more like the others than an unrelated RNA"
_BASES_AT_ONCE = 5000


@dataclass(frozen=True)
class FoldedSet:
    """`members` are in the order given. `alignment` has a row for each that is not left out."""

    name: str
    members: list[Folded]
    left_out: dict[str, str]  # by id, why; such a member is folded alone
    columns: Columns

    @property
    def alignment(self) -> dict[str, str]:
        ids = (member.id for member in self.members if member.id not in self.left_out)
        return dict(zip(ids, self.columns.rows, strict=True))

    @property
    def structure(self) -> str:
        """The consensus, with one mark for each column of the alignment."""
        return self.columns.structure


class _Start(NamedTuple):
    """What a member brings."""

    query: Query
    columns: np.ndarray | None
    known: PairProbabilities | None  # by its family
    kinds: frozenset[str]


class _Aligned(NamedTuple):
    candidates: Candidates
    row: Row
    known: PairProbabilities | None


def _member(name: str, start: _Start, model: LoopModel) -> Member:
    with located(f"record {name!r}"):
        member = replace(Member.folded_alone(start.query, start.columns, model), kinds=start.kinds)
    return member.believing(start.known) if start.known else member


def _with_known(informed: Informed, row: Row, own: _Start, leaders: Sequence[_Start]) -> _Aligned:
    """A member that was too long to fold by its family takes that from those that were."""
    theirs = [leaders[guide].known for guide in informed.guides]
    borrows = own.known is None and any(theirs)
    return _Aligned(informed.candidates, row, informed.relatives.mean_pairs(None, theirs) if borrows else own.known)


def _follow(
    rounds: Rounds,
    leaders: Representatives,
    starts: Sequence[_Start],
    rows: dict[int, Row],
    batch: list[tuple[str, _Start]],
) -> list[_Aligned | None]:
    followers = ((rounds.following(_member(name, start, rounds.model), leaders), start) for name, start in batch)
    return [informed and _with_known(informed, placed(informed, rows), start, starts) for informed, start in followers]


def _fold_together(
    names: Sequence[str], starts: Sequence[_Start], offered: list[int], rounds: Rounds, threads: int
) -> tuple[dict[int, _Aligned], list[int]]:
    """By number, the members that are related, and which of them are representatives. Empty if no two are related."""
    with ThreadPoolExecutor(threads) as pool:  # the kernels run without the interpreter's lock
        spread = pool.map if threads > 1 else map
        leaders = rounds.among(list(spread(lambda k: _member(names[k], starts[k], rounds.model), offered)), spread)
    if not leaders.informed:
        return {}, []
    numbers, rows = [offered[place] for place in leaders.kept], aligned(leaders.informed)
    of_leaders = [starts[number] for number in numbers]
    results = {
        number: _with_known(informed, rows[place], starts[number], of_leaders)
        for place, (number, informed) in enumerate(zip(numbers, leaders.informed, strict=True))
    }
    rest = sorted(set(range(len(starts))) - set(offered))
    tasks = list(
        batches(((names[k], starts[k]) for k in rest), lambda task: len(task[1].query.sequence), _BASES_AT_ONCE)
    )
    follow = partial(_follow, rounds, leaders._replace(informed=[]), of_leaders, rows)
    followers = (follower for batch in ordered_map(follow, tasks, threads) for follower in batch)
    return results | {number: own for number, own in zip(rest, followers, strict=True) if own}, numbers


def _distinct(records: Sequence[Record], columns: Sequence[np.ndarray | None]) -> list[int]:
    """[record]: the first record that is the same. One with evidence of its own is like no other."""
    first: dict[object, int] = {}
    return [
        first.setdefault((record.sequence, own is None or own.tobytes()), number)
        if record.reactivity is None and record.constraint is None
        else number
        for number, (record, own) in enumerate(zip(records, columns, strict=True))
    ]


def fold_set(rnas: RnaSet, settings: FoldSettings, keeps_alignment: bool, threads: int) -> FoldedSet:
    predictor, model = (
        StructurePredictor(settings),
        load_predictor(replace(settings, method="loop", model=None, families=[])),
    )
    assert isinstance(model, LoopModel)
    columns = given_columns(rnas, keeps_alignment)
    original = _distinct(rnas.records, columns)
    numbers = sorted(set(original))
    records = [rnas.records[number] for number in numbers]
    has_evidence = [record.reactivity is not None or record.constraint is not None for record in records]
    offered = representatives([record.sequence for record in records], has_evidence)
    known = KnownFamilies.of(records, offered, predictor, threads)
    starts = [
        _Start(
            predictor.query_of(record),
            columns[number],
            pairs,
            frozenset(hit.family.clan or hit.family.key for hit in hits),
        )
        for record, number, pairs, hits in zip(records, numbers, known.pairs, known.hits, strict=True)
    ]
    related, leaders = _fold_together(
        [record.id for record in records], starts, offered, Rounds(model, keeps_alignment), threads
    )

    folded: dict[int, Folded] = {}
    for batch in batches(related, lambda k: length_of(records[k]), _BASES_AT_ONCE):
        candidates = [allowed(related[k].candidates, starts[k].query.constraint) for k in batch]
        styles = [settings.style == "complete"] * len(batch)
        for k, (pairs, _) in zip(
            batch, network_probabilities(load_network(CONSENSUS_NETWORK), candidates, styles), strict=True
        ):
            pairs, constraint = (
                known.blended(k, pairs.capped(), related[k].known, starts[k].query),
                starts[k].query.constraint,
            )
            pairs = certainly_paired(pairs, ~constraint.may_stay_unpaired) if constraint else pairs
            ensemble = Ensemble(
                pairs.select(pairs.p > SMALLEST_PROBABILITY), np.empty((0, pairs.length), np.int32), ("",)
            )
            folded[k] = predictor.decode(
                records[k], Query(records[k].sequence, constraint=constraint), ensemble, known.hits[k]
            )
    alone = [k for k in range(len(records)) if k not in related]
    folded.update(zip(alone, fold_records([records[k] for k in alone], settings, threads, replace), strict=True))

    rows = {k: own.row for k, own in related.items()} or {0: np.arange(length_of(records[0]))}
    given = {k: np.flatnonzero(own) for k in rows if keeps_alignment and (own := starts[k].columns) is not None}
    rows = given or with_insertions(rows)
    place = np.searchsorted(numbers, original).tolist()
    kept = [k for k in place if k in rows]
    voters = {kept.index(k): folded[k].pairs for k in leaders or [0]}
    return FoldedSet(
        rnas.name,
        [replace(folded[k], id=record.id) for k, record in zip(place, rnas.records, strict=True)],
        {record.id: UNRELATED for k, record in zip(place, rnas.records, strict=True) if k not in rows},
        summarise([records[k].sequence for k in kept], [rows[k] for k in kept], voters),
    )
