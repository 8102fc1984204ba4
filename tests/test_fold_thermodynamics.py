"""Pipes, energies, conditions, two strands and accessibility, against ViennaRNA's own functions."""

import subprocess
import sys

import numpy as np
import pytest
import RNA

import stemloop
from helpers import CLOVERLEAF, TRNA, random_rna, rows
from stemloop.cli import main
from stemloop.formats.dotbracket import parse_structure
from stemloop.predictors.settings import STANDARD
from stemloop.predictors.thermodynamics import turner_energy

TWO_TEMPERATURES = pytest.mark.parametrize("temperature", [37, 20])
LET7, SITE = "UGAGGUAGUAGGUUGUAUAGUU", "AAUUUUAUACAACCGUUCUACACUCAAA"


def compound(sequence, **conditions):
    return RNA.fold_compound(sequence, RNA.md(**conditions))


def test_typed_and_piped_rnas_are_printed_as_rnafold_does_and_leave_no_file(tmp_path):
    command = [sys.executable, "-m", "stemloop", "fold", "GGGAAACCC", "-", "--method", "vienna"]
    done = subprocess.run(command, input=f">a b\r\n{TRNA.lower()}\r\n", cwd=tmp_path, capture_output=True, text=True)
    structure = done.stdout.splitlines()[-1].split()[0]
    energy = compound(TRNA).eval_structure(structure)
    assert done.stdout == f">sequence_1\nGGGAAACCC\n(((...))) ( -1.20)\n>a b\n{TRNA}\n{structure} ({energy:6.2f})\n"
    assert not [*tmp_path.iterdir()]


def test_what_is_printed_reads_back(write, capsys):
    assert main(["fold", f"{LET7}&{SITE}", "GGGAGGGAGGGAGGGAAGCGCGAAAGCGC", "--g-quadruplexes"]) == 0
    duplex, quadruplex = stemloop.read(write("printed.txt", capsys.readouterr().out))
    assert (duplex.sequence, duplex.cut, (duplex.structure >= 0).sum() > 24) == (LET7 + SITE, 22, True)
    assert quadruplex.structure.tolist() == parse_structure("." * 17 + "((((....))))").tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["data"], "data: no such file"),
        ([TRNA, "--export", "ct"], "--out"),
        ([TRNA, "--temperature", "20", "--method", "tvae"], "temperature: only the vienna method"),
        ([TRNA, "--circular", "--method", "loop"], "circular: only the vienna method"),
        (["GGGA&UCCC", "--method", "loop"], "two strands: only the vienna method"),
        (["GGGA&UCCC", "--circular"], "cannot be circular"),
        (["GGG&AAA&CCC"], "3 strands"),
        (["GGG&"], "no sequence"),
    ],
)
def test_what_cannot_be_honoured_is_refused(arguments, cause, capsys):
    assert main(["fold", *arguments]) == 1
    assert cause in capsys.readouterr().err


def test_other_jobs_refuse_two_strands():
    with pytest.raises(stemloop.InputError, match="only fold takes"):
        stemloop.scan("GGGA&UCCC")


@pytest.mark.parametrize("method", ["tvae", "loop", "vienna"])
def test_every_method_has_the_turner_energy_of_its_nested_part(method):
    for rna in stemloop.fold([TRNA, "GGGAAGGACCCAAACC"], constraints=[None, "(((..[[.)))...]]"], method=method):
        nested = rna.structure.replace("[", ".").replace("]", ".")
        assert rna.energy == pytest.approx(compound(rna.sequence).eval_structure(nested), abs=0.006)


def test_the_energy_of_a_genome_is_the_sum_of_its_domains():
    def repeated(copies):
        return (TRNA[:72] + TRNA) * copies, (CLOVERLEAF[:72] + CLOVERLEAF) * copies

    short, longer = (compound(repeated(copies)[0]).eval_structure(repeated(copies)[1]) for copies in (2, 3))
    sequence, structure = repeated(500)
    expected = short + 498 * round(longer - short, 2)
    assert turner_energy(sequence, parse_structure(structure), STANDARD) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [({"temperature": 60}, {"temperature": 60}), ({"salt": 0.05}, {"salt": 0.05}), ({"circular": True}, {"circ": 1})],
)
def test_a_condition_chooses_vienna_and_says_so(ours, theirs, caplog):
    (rna,), own = stemloop.fold(TRNA, **ours), compound(TRNA, **theirs)
    own.pf()
    assert rna.method == "vienna" and f"vienna method for {next(iter(ours))}" in caplog.text
    assert rna.pairs.dense() == pytest.approx(np.array(own.bpp())[1:, 1:], abs=2e-4)
    assert rna.energy == pytest.approx(own.eval_structure(rna.structure), abs=0.006)
    assert len(rna.samples) == 20


def test_a_circle_longer_than_the_window_is_folded_whole():
    (rna,) = stemloop.fold("GGGGCGGCC" + "A" * 60 + "GGCCGCCCC" + "AAAAA", circular=True, window=50)
    assert rna.partners[0] == 77


@TWO_TEMPERATURES
def test_the_telomeric_repeat_forms_its_quadruplex(temperature):
    terra = "UUAGGG" * 4 + "UUA"
    (rna,) = stemloop.fold(terra, g_quadruplexes=True, temperature=temperature)
    structure, energy = compound(terra, gquad=1, temperature=temperature).mfe()
    assert (rna.structure, rna.energy) == (structure, pytest.approx(energy, abs=0.006))
    assert rna.structure.count("+") >= 11 and stemloop.to_frame(rna)["structure"][0] == structure


@TWO_TEMPERATURES
def test_two_strands_agree_with_rnacofold(temperature, write, tmp_path):
    source = write("a.csv", f"id,sequence\nlet-7,{LET7.lower()} & {SITE}\nnone,AAAAAA&CCCCCC\nalone,{TRNA}\n")
    assert main(["fold", str(source), "--out", str(tmp_path / "out"), "--temperature", str(temperature)]) == 0
    own = compound(f"{LET7}&{SITE}", temperature=temperature)
    _, first, second, bound, _ = own.pf_dimer()
    (duplex, _, alone), (site, none) = rows(tmp_path / "out/structures.tsv"), rows(tmp_path / "out/binding.tsv")
    assert float(site["binding_energy"]) == pytest.approx(bound - first - second, abs=0.01)
    assert float(duplex["energy"]) == pytest.approx(own.eval_structure(duplex["structure"].replace("&", "")), abs=0.01)
    left, right = duplex["structure"].split("&")
    assert [int(site[key]) for key in ("first_start", "first_end", "second_start", "second_end")] == [
        *(left.index("(") + 1, left.rindex("(") + 1, right.index(")") + 1, right.rindex(")") + 1)
    ]
    assert (none["pairs"], none["binding_energy"]) == ("0", "")
    # Only what needs ViennaRNA goes to it.
    assert ("tRNA" in alone["supported_by"]) == (temperature == 37)


def test_a_constraint_may_keep_two_strands_apart_or_together():
    apart, together = stemloop.fold(["GGGGAAAACCCC&GGGG"] * 2, constraints=["((((....))))&....", ".........(((&)))."])
    assert (apart.structure, together.structure) == ("((((....))))&....", "........((((&))))")
    assert np.isnan([apart.binding.energy, together.binding.energy]).all()


@TWO_TEMPERATURES
def test_accessibility_is_the_chance_that_the_stretch_is_open(temperature):
    """By the partition function with the stretch held unpaired, which RNAplfold's algorithm does not use."""
    (rna,) = stemloop.fold(TRNA, accessibility=6, temperature=temperature)
    free = compound(TRNA, temperature=temperature).pf()[1]
    for start in (0, 13, 32, 70):
        held = compound(TRNA, temperature=temperature)
        held.hc_add_from_db("." * start + "x" * 6 + "." * (70 - start))
        opening = held.pf()[1] - free
        row = stemloop.to_frame(rna, "accessibility").iloc[start]
        assert (row["start"], row["end"], row["opening_energy"]) == (
            start + 1,
            start + 6,
            pytest.approx(opening, abs=0.02),
        )
        assert rna.accessibility[start] == pytest.approx(
            np.exp(-opening / 0.00198717 / (273.15 + temperature)), rel=0.01
        )


def test_accessibility_of_a_transcript_equals_rnaplfolds_and_follows_evidence():
    sequence = random_rna(400, 0)
    how = {"accessibility": 8, "accessibility_window": 80, "accessibility_span": 40, "method": "loop", "samples": 0}
    (rna,) = stemloop.fold(sequence, **how)
    assert rna.accessibility == pytest.approx([row[8] for row in RNA.pfl_fold_up(sequence, 8, 80, 40)[8:]], rel=1e-4)
    closed = int(rna.accessibility.argmin())
    reactive = np.where((np.arange(400) - closed) // 8 == 0, 3.0, np.nan)
    (probed,) = stemloop.fold(sequence, reactivities=[reactive], rescale_reactivities=False, **how)
    (held,) = stemloop.fold(sequence, constraints=[("." * closed + "x" * 8).ljust(400, ".")], **how)
    assert rna.accessibility[closed] < 0.001 < 0.3 < probed.accessibility[closed]
    assert held.accessibility[closed] == pytest.approx(1)


def test_python_results_are_short_and_draw_and_make_frames():
    results = stemloop.fold({"=tRNA": TRNA})
    assert repr(results) == f"[<Folded '=tRNA', 76 nt: {CLOVERLEAF} (-21.80 kcal/mol)>]".replace(
        "-21.80", f"{results[0].energy:.2f}"
    )
    assert results._repr_svg_().count("<circle") >= 76 and "fold" in dir(stemloop)
    assert results.to_frame()[["id", "structure", "energy"]].values.tolist() == [
        ["=tRNA", CLOVERLEAF, results[0].energy]
    ]
    assert "".join(results.to_frame("bases")["base"]) == TRNA
