"""The search for templates and motifs."""

import datetime

import numpy as np
import pytest
from biotite.sequence import Alphabet, GeneralSequence
from biotite.sequence.align import SubstitutionMatrix, align_optimal

from helpers import CLOVERLEAF, TRNA, pair_set, random_rna
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.records import Record
from stemloop.jobs.model3d.options import Model3dOptions
from stemloop.jobs.model3d.solved import solved_chains
from stemloop.jobs.model3d.targets import model_stems
from stemloop.paths import TEMPLATE_LIBRARY
from stemloop.runtime.config import resolve_options
from stemloop.runtime.errors import InputError
from stemloop.tertiary.alignment import local_alignment
from stemloop.tertiary.modelling import gather_evidence
from stemloop.tertiary.motifs import loops_of
from stemloop.tertiary.pairing import Pairing


def solved_with(**keys):
    return solved_chains(resolve_options("model3d", Model3dOptions, keys))


@pytest.fixture(scope="module")
def solved():
    return solved_with()


def test_the_library_is_whole_and_small(solved):
    assert len(solved.templates) == 1062
    assert TEMPLATE_LIBRARY.stat().st_size < 10**7


def test_a_date_leaves_out_what_is_not_known_to_be_older():
    """1EVV was released on 2000-05-01. YAML reads a day as a date, and not as text."""
    for day, has_it in ((datetime.date(2000, 5, 1), False), ("2000-05-02", True)):
        templates = solved_with(templates_before=day).templates
        assert ("1EVV_A" in {own.id for own in templates}) == has_it
        assert all("1900" < own.released < str(day) for own in templates)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"templates_before": "2021"}, "is not a day such as"),
        ({"templates_before": "2021-02-30"}, "there is no day 2021-02-30"),
    ],
)
def test_a_bad_date_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        solved_with(**keys)


def test_without_the_library_nothing_is_found():
    evidence = gather_evidence(
        Pairing.certain(encode(TRNA), parse_structure(CLOVERLEAF)), False, solved_with(library=False)
    )
    assert (evidence.chosen, evidence.motifs) == ([], [])


def test_each_domain_takes_its_own_template_and_that_ones_pairs(solved):
    (riboswitch,) = (own for own in solved.templates if own.id == "1Y26_X")
    bases = np.concatenate([encode(TRNA + "A" * 12), riboswitch.bases, encode("A" * 12 + TRNA)])
    evidence = gather_evidence(Pairing.certain(bases, np.full(len(bases), -1, np.int32)), False, solved)
    starts = {(match.template.id, match.places[0] - match.residues[0]) for match in evidence.templates}
    assert starts >= {("1EVV_A", 0), ("1Y26_X", 88), ("1EVV_A", 171)}
    assert pair_set(evidence.pairing.structure) >= pair_set(parse_structure(CLOVERLEAF))


@pytest.mark.parametrize("seed", range(3))
def test_a_random_sequence_takes_no_template_from_a_cloverleaf(solved, seed):
    pairing = Pairing.certain(encode(random_rna(76, seed)), parse_structure(CLOVERLEAF))
    assert gather_evidence(pairing, True, solved).templates == []


def test_loops_are_found_in_hairpins_junctions_and_pseudoknots():
    def loops(structure):
        return [*loops_of(parse_structure(structure))]

    assert loops("((.((...))))") == [(True, [(1, 3), (9, 10)]), (True, [(4, 8)])]
    assert (True, [(1, 2), (8, 10), (16, 17)]) in loops("((((...)).((...))))")
    assert loops("((..[[.))..]]") == [(False, [(8, 11), (5, 7), (1, 4)])]
    assert loops("....") == []


@pytest.mark.parametrize("seed", range(3))
def test_local_alignment_equals_biotites(seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(-300, 100, (40, 50))
    scores[np.arange(30), np.arange(30) + np.repeat([2, 9, 6], 10)] += 350
    rows, columns = (GeneralSequence(Alphabet(range(size)), range(size)) for size in scores.shape)
    matrix = SubstitutionMatrix(rows.alphabet, columns.alphabet, scores)
    (theirs,) = align_optimal(rows, columns, matrix, (-500, -35), local=True, max_number=1)
    score, place_of = local_alignment(scores / 100)
    assert score == pytest.approx(theirs.score / 100)
    assert [[i, j] for j, i in enumerate(place_of) if i >= 0] == theirs.trace[(theirs.trace >= 0).all(axis=1)].tolist()


def test_no_rna_is_named_as_anothers_second_model():
    assert model_stems([Record("a", "ACGU"), Record("a.rank2", "ACGU")]) == ["a", "a_rank2"]
