"""`fold`'s report in a browser, which also tests the shared table, drawing and tracks. The tables are made up."""

import json
from xml.etree import ElementTree

import pytest
from PIL import Image

from helpers import CLOVERLEAF, TRNA, random_rna
from stemloop.jobs.fold.files import FoldTables
from stemloop.jobs.fold.report import write_report
from stemloop.jobs.fold.tables import COLUMNS

ODD = '</script><img src=x onerror="alert(1)"> & #1'
HAIRPIN, KNOT = "((((....))))...", "((((..[[[[..))))..]]]]"
PLOT = "document.querySelector('#tracks .plot')"


def write_fold_report(folder, structures, **tables):
    """`structures` are rows that need only an id and a structure. The other tables' rows may lack any column."""
    usual = {"entropy": 0.2, "psdi": 1, "conformations": 20, "supported_by": "none", "pair_confidence": 0.8}
    tables["structures"], tables["bases"] = [], []
    for row in structures:
        length, probed = len(row["structure"].replace("&", "")), row.get("reactivity")
        tables["structures"].append(usual | {"sequence": ("ACGU" * length)[:length], "length": length} | row)
        tables["bases"] += [
            {"id": row["id"], "confidence": 0.95, "entropy": 0.1, "reactivity": probed[k] if probed else ""}
            for k in range(length)
        ]
    for name, columns in COLUMNS.items():
        lines = [columns.split(), *([str(row.get(key, "")) for key in columns.split()] for row in tables.get(name, ()))]
        (folder / f"{name}.tsv").write_text("".join("\t".join(cells) + "\n" for cells in lines))
    options = {"samples": 20, "accessibility": 8, "rescale_reactivities": True, "probe": "shape", "circular": False}
    run = {"config": {"seed": 0, "fold": options}, "versions": {}, "method": "tvae", "conditions": []}
    (folder / "run.json").write_text(json.dumps(run))
    further = (folder / f"{name}.tsv" for name in ("accessibility", "variants", "variant_bases"))
    write_report(folder / "report.html", folder / "run.json", FoldTables.within(folder), *further)
    return folder / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    reactivity = ["", *(1.0 if symbol == "." else 0.05 for symbol in CLOVERLEAF[1:])]
    hit = {"start": 1, "end": 70, "accession": "RF00010", "name": "<b>RNaseP_bact_a", "evalue": 1e-9, "coverage": 1}
    hairpin = {"id": "switch", "start": 1, "end": 15, "original_structure": HAIRPIN, "sequence": "ACGUACGUACGUACG"}
    substitutions = [hairpin | {"variant": f"A{k}C", "change": k / 10, "structure": HAIRPIN} for k in (1, 5, 9, 13)]
    substitutions += [hairpin | {"variant": f"C{k}G", "change": 0, "structure": HAIRPIN} for k in (2, 6)]
    deletion = {"variant": "1del", "change": 3, "sequence": "CGUACGUACGUACG", "structure": "(((....)))...."}
    return write_fold_report(
        tmp_path_factory.mktemp("fold"),
        [
            {"id": "tRNA", "sequence": TRNA, "structure": CLOVERLEAF, "reactivity": reactivity, "conformations": 3},
            {"id": ODD, "structure": "."},
            {"id": "long", "structure": "(((((" + HAIRPIN * 100 + KNOT + HAIRPIN * 98 + "...)))))"},
            {"id": "genome", "structure": HAIRPIN * 500 + CLOVERLEAF, "supported_by": "RF00010 RNaseP_bact_a"},
            {"id": "switch", "structure": HAIRPIN},
            {"id": "two", "sequence": "GGGGA&UCCCC", "structure": "((((.&.))))"},
            {"id": "quadruplex", "sequence": random_rna(13, 0), "structure": ".++.++.++.+~.", "conformations": ""},
        ],
        conformations=[{"id": "tRNA", "share": share, "structure": CLOVERLEAF} for share in (0.85, 0.1, 0.05)]
        + [{"id": "long", "share": 0.05, "structure": "."}] * 20,
        families=[hit | {"id": "genome", "start": 7501, "end": 7573}],
        states=[
            {"id": "switch", "state": 1, "share": 0.6, "energy": -3, "structure": HAIRPIN},
            {
                "id": "switch",
                "state": 2,
                "share": 0.4,
                "energy": -2,
                "structure": HAIRPIN[::-1].translate({40: 41, 41: 40}),
            },
        ],
        binding=[{"id": "two", "binding_energy": -6.5, "pairs": 4, "first_start": 1, "first_end": 4}],
        accessibility=[{"id": "tRNA", "probability": 0.25}] * 69,
        variants=[*substitutions, hairpin | deletion],
        variant_bases=[{"id": "switch", "variant": "1del", "position": 1, "paired_before": 0.9}],
    )


def choose(page, words):
    box = page.locator("#rnas").get_by_role("searchbox")
    box.fill(words)
    box.press("Enter")


def enter(box, value):
    box.fill(str(value))
    box.press("Enter")


def bases_in(drawing, colour):
    drawing.locator(".bases").wait_for()
    return sum(path.get_attribute("d").count("M") for path in drawing.locator(f".bases [stroke='{colour}']").all())


def test_the_table_finds_rnas_and_the_address_keeps_the_choice(report, open_report):
    page = open_report(report, width=380)
    assert page.inner_text("#finding").startswith("Folded 7 RNAs of 10,696 bases in all. Expect about 80% of the")
    assert "PSDI: the structural diversity" in page.inner_text("#rnas")
    page.get_by_text("Scroll sideways for more columns").wait_for()
    page.get_by_role("button", name="Length").click()
    assert page.locator("#rnas td:first-child").all_text_contents()[:3] == [ODD, "two", "quadruplex"]

    choose(page, "RNase P")
    assert page.inner_text("#name") == "genome"
    assert "<b>RNaseP_bact_a" in page.text_content("#tracks .annotation")
    choose(page, "IMG SRC")
    assert (page.inner_text("#name"), page.locator("img").count()) == (ODD, 0)
    choose(page, "two")
    assert "bind with 4 pairs" in page.inner_text("#binding")
    choose(page, "quadruplex")
    page.select_option("#colour", "quadruplex")
    assert bases_in(page.locator("#drawing"), "#2a9070") == 8
    assert page.inner_text("#ensemble") == "No structures were sampled."
    for _ in range(3):
        page.go_back()
    page.reload()
    assert page.inner_text("#name") == ODD
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_drawing_is_coloured_linked_copied_and_saved(report, open_report):
    page = open_report(report, width=1920)
    drawing = page.locator("#drawing")
    assert not page.get_by_text("Scroll sideways").first.is_visible()
    assert ("17 times" in page.inner_text("#repeated"), "1 times" in page.inner_text("#repeated")) == (True, False)
    assert {"Reactivity", "Accessible"} <= set(page.locator("#tracks [class$=title]").all_text_contents())
    page.select_option("#colour", "reactivity")
    assert bases_in(drawing, "#d1261d") == CLOVERLEAF.count(".")

    drawing.locator(".sequence span").nth(1).click()
    assert drawing.locator(".readout").inner_text() == "C2 pairs with G71; confidence 95%; reactivity 0.05"
    assert page.evaluate(f"{PLOT}.layout.shapes.map((mark) => mark.x0)") == [2, 71]
    page.evaluate(f"{PLOT}.emit('plotly_click', {{ points: [{{ customdata: 35 }}] }})")
    drawing.get_by_text("A35 is unpaired").wait_for()

    picture = drawing.locator(".drawing")
    whole = picture.get_attribute("viewBox")
    picture.hover()
    page.mouse.wheel(0, -100)
    page.wait_for_function("box => document.querySelector('.drawing').getAttribute('viewBox') !== box", arg=whole)
    drawing.get_by_role("button", name="Reset view").click()
    assert picture.get_attribute("viewBox") == whole
    usual = picture.bounding_box()["width"]
    drawing.get_by_role("button", name="Full width").click()
    assert picture.bounding_box()["width"] > 1.9 * usual

    drawing.get_by_role("button", name="Copy dot-bracket").click()
    assert page.evaluate("navigator.clipboard.readText()") == f">tRNA\n{TRNA}\n{CLOVERLEAF}\n"
    for view, label in ((drawing, "0.85 or more"), (page.locator("#tracks"), "Position")):
        with page.expect_download() as saved:
            view.get_by_role("button", name="Save SVG").click()
        assert label in ElementTree.parse(saved.value.path()).getroot().itertext()
        with page.expect_download() as saved:
            view.get_by_role("button", name="Save PNG").click()
        assert Image.open(saved.value.path()).width >= 2000


def test_long_rnas_are_read_by_zooming_or_by_element(report, open_report):
    page = open_report(report)
    choose(page, "long")
    drawing = page.locator("#drawing")
    assert "It has 3,005 bases" in page.inner_text("#trust")
    assert page.inner_text("#ensemble") == "All 20 sampled structures differ: none repeats."
    assert not page.is_visible("#repeated")
    assert (bases_in(drawing, "#2166ac"), drawing.locator(".letters text").count()) == (3005, 0)
    assert drawing.locator(".knots").get_attribute("d").count("Q") == 4
    enter(drawing.get_by_label("Go to position"), 1510)
    assert drawing.locator(".letters text").count() > 20
    assert "1510" in drawing.locator(".numbers text").all_text_contents()

    enter(page.get_by_label("Show from"), 1506)
    enter(page.locator("#tracks").get_by_label("to", exact=True), 1527)
    assert page.locator("#tracks .subplot.xy .js-line").evaluate_all(
        "lines => Math.max(...lines.map((line) => line.getBBox().height))"
    ) == pytest.approx(90, abs=15)  # half of the lane, as the knot has a helix on each side of the line

    choose(page, "genome")
    assert page.inner_text("#element-name") == "Element 7,501\N{EN DASH}7,572 (<b>RNaseP_bact_a)"
    assert page.locator("#tracks").bounding_box()["y"] < drawing.bounding_box()["y"]
    page.locator("#elements tbody tr").nth(1).click()
    assert bases_in(drawing, "#2166ac") == 12


def test_states_and_variants_stand_side_by_side(report, open_report):
    page = open_report(report)
    choose(page, "switch")
    assert page.locator("#states h3").all_text_contents() == [
        "State 1: 60%, -3.0 kcal/mol",
        "State 2: 40%, -2.0 kcal/mol",
    ]
    assert [bases_in(own, "#ec8a50") for own in page.locator("#states .drawing").all()] == [8, 8]
    # Deleting the first base shifts the rest, whose three pairs are still the same ones.
    assert page.inner_text("#variant-name") == "1del"
    compared = page.locator("#compared .drawing").all()
    assert [(bases_in(own, "#92c5de"), bases_in(own, "#d1261d")) for own in compared] == [(6, 1), (6, 0)]
    assert page.is_visible("#variant-bases .plot")
    dot = page.locator("#substitutions .trace").nth(0).locator(".point").first
    dot.scroll_into_view_if_needed()
    dot.click(force=True)
    page.get_by_role("heading", name="With A13C").wait_for()


def test_ten_thousand_rnas_are_paged(tmp_path, open_report):
    page = open_report(write_fold_report(tmp_path, [{"id": f"r{k}", "structure": HAIRPIN} for k in range(10_000)]))
    page.locator("#rnas").get_by_role("button", name="Next").click()
    assert page.locator("#rnas td:first-child").all_text_contents() == [f"r{k}" for k in range(6, 12)]
    choose(page, "r99")
    assert page.inner_text("#name") == "r99"


def test_a_report_of_one_rna_is_under_six_megabytes(tmp_path):
    assert write_fold_report(tmp_path, [{"id": "tRNA", "structure": CLOVERLEAF}]).stat().st_size < 6e6
