"""Layouts, and the SVG that `--export svg` writes."""

from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import KDTree

from helpers import CLOVERLEAF, TRNA, pair_tables, rows
from stemloop.structure.drawing import STYLE, confidence_svg, elements, layout
from stemloop.structure.pairs import to_dotbracket


def overlaps(structure):
    return KDTree(layout(structure)).query_pairs(2 * STYLE["radius"])


@given(pair_tables(60))
def test_no_bases_overlap(partners):
    assert not overlaps(to_dotbracket(partners))


@pytest.mark.parametrize("structure", [".", "..", "()", "(&)", "((..&..))", "..&..", ".++.++.++.+~.", "((.[[.)).]]"])
def test_every_base_of_an_odd_structure_has_its_own_place(structure):
    assert layout(structure).shape == (len(structure.replace("&", "")), 2)
    assert not overlaps(structure)


@pytest.mark.parametrize(("name", "step"), [("archiveii_test", 3), ("ssu_test", 1)])
def test_no_bases_of_real_structures_overlap(data, name, step):
    assert [row["id"] for row in rows(data / f"structure/{name}.tsv.gz")[::step] if overlaps(row["structure"])] == []


def test_an_element_holds_the_knot_that_leaves_a_hairpin():
    assert elements("..((...))..((.[[.))..]].") == [(2, 9), (11, 23)]


def test_the_svg_has_every_letter_its_numbers_and_a_legend():
    drawing = ElementTree.fromstring(confidence_svg("<b>\x01", TRNA, CLOVERLEAF, np.linspace(0, 1, len(TRNA)), 100))
    texts = [own.text for own in drawing.iter("{http://www.w3.org/2000/svg}text")]
    assert "".join(text for text in texts if text in "ACGU") == TRNA
    assert {"101", "110", "170", "<b> ", "Confidence", "over 90%", "under 50%"} <= set(texts)
