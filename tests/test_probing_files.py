"""Reactivity and constraint files, and how they find their RNAs."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stemloop
from stemloop.formats.evidence import add_constraints, add_reactivities
from stemloop.formats.probing_files import holds_probing_data, read_probed_records, read_probing_data
from stemloop.formats.reactivities import as_reactivity, parse_reactivity_cell
from stemloop.formats.records import Record
from stemloop.runtime.errors import InputError

VALUES = [0.5, np.nan, 1.25, np.nan]
MAP = "1\t0.5\t0.1\tG\n2\t-999.000\t0\tA\n3\t1.25\t0.2\tT\n4\t-999\t0\tC\n"
SHAPE = "1\t0.5\n2\t-999\n3\t1.25\n4\t-999\n"
SHAPEMAPPER = (
    "Nucleotide\tSequence\tModified_mutations\tReactivity_profile\tHQ_profile\tNorm_profile\tNorm_stderr\n"
    "1\tG\t52\t0.005\t0.005\t0.5\t0.1\n2\ta\t9\t0.001\tnan\tnan\tnan\n"
    "3\tU\t80\t0.0125\t0.0125\t1.25\t0.1\n4\tc\t3\t0.002\tnan\tnan\tnan\n"
)


def xml(name, sequence, values):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<data tool="rf-norm">\n\t<transcript id="{name}">\n'
        f"\t\t<sequence>\n\t\t\t{sequence}\n\t\t</sequence>\n"
        f"\t\t<reactivity>\n\t\t\t{values}\n\t\t</reactivity>\n\t</transcript>\n</data>\n"
    )


def probed(*paths, names=("alpha", "beta")):
    records = [Record(name, "GAUC") for name in names]
    add_reactivities(records, paths)
    return [record.reactivity for record in records]


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        SHAPE,
        SHAPEMAPPER,
        xml("alpha", "GA\nTC", "0.5,NaN,\n1.25,NaN"),
        "1 0.5\n3 1.25\n",
        "1 G 0.5\n2 A\n3 U 1.25\n",
        "My data\n1;0,5\n2;\n3;1,25\n",
        "SHAPE reactivity\n1 0.5\n3 1.25\n",
        "# reactivity at each position\n1 0.5 # noisy\n3 1.25\n",
        "DMS reactivity, TAR\n1,0.5\n2,nan\n3,1.25\n4,nan\n",
        "16S run\n1,0.5\n3,1.25\n",
        '1,"0,5"\n3,"1,25"\n',
        "position,reactivity\n1,0.5\n2,nan\n3,1.25\n,\n",
        "# pos depth SHAPE\n1 900 0.5\n3 800 1.25\n",
        '"","position","reactivity"\n"1",3,1.25\n"2",1,0.5\n',
        '"position" "coverage" "reactivity"\n"1" 3 70 1.25\n"2" 1 80 0.5\n',
        ",Nucleotide,Position,Mean reactivity,Reactivity error\n0,G,1.0,0.5,9\n1,U,3.0,1.25,9\n",
        "reactivity\n0,5\nNA\n1,25\nNA\n",
        'id,sequence,reactivity\nalpha,GAUC,"0.5,nan,1.25,nan"\n',
        "id,reactivity\n1,0.5\n2,\n3,1.25\n",
    ],
)
def test_each_form_gives_the_same_reactivities(write, text):
    np.testing.assert_array_equal(probed(write("alpha.txt", text))[0], VALUES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("position,coverage\n1,900\n", "no column is named 'reactivity'; the headings are position, coverage"),
        ("position,SHAPE,DMS\n1,0.1,0.2\n", "'SHAPE' and 'DMS' could each"),
        ('"","position"\n"1",1\n"2",2\n', "no column is named 'reactivity'"),
        ("1\t900\t0.5\n", "no heading says which"),
        ("1,0,5\n", "no heading says which"),
        ("position,reactivity\n0,0.5\n", "positions start at 1"),
        ("position,reactivity\n1,0.5\n1,0.7\n", "line 3: position 1 stands twice"),
        ("position,reactivity\n1,0.5\n,0.7\n", "line 3: it has no position"),
        ("position,base,reactivity\n1,C,0.5\n", "C at position 1, but the RNA has G"),
        ("1 C 0.5\n2 0.7\n", "C at position 1, but the RNA has G"),
        ("reactivity\n0.5\n0.7\n", "2 reactivities and no column named 'position'"),
        ("id,position,reactivity\nalpha,1,0.5\nbetta,1,0.5\n", "no RNA has the id 'betta'"),
        (xml("alpha", "GATC", "1,2"), "2 reactivities for 4 bases"),
        (xml("alpha", "GATC", "1,2,3,4")[:-9], "XML is damaged"),
        ("1 -999\n", "holds no reactivity"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(write, text, cause):
    with pytest.raises(InputError, match=cause):
        probed(write("alpha.txt", text))


def test_a_table_of_several_rnas(write):
    alpha, beta = probed(write("all.csv", "transcript,pos,reactivity\nbeta,2,7\nalpha,1,0.5\nalpha,3,1.25\n"))
    np.testing.assert_array_equal([alpha, beta], [VALUES, [np.nan, 7, np.nan, np.nan]])


def test_shapemappers_whole_folder(write, tmp_path, caplog):
    for name, text in {
        "run_1_mut_alpha.map": MAP,
        "run_1_mut_alpha.shape": SHAPE,
        "run_1_mut_alpha_profile.txt": SHAPEMAPPER,
        "run_1_beta_profile.txt": SHAPEMAPPER,
        "run_1_beta_varna_colors.txt": "0.5\n0\n0.85\n0\n",
        "run_1_Modified_beta_mutation_counts.txt": "A-\tT-\tread_depth\n1\t0\t900\n2\t0\t900\n",
        "run_1_shapemapper_log.txt": "Started\n",
        "README.txt": "Columns: position, reactivity\n2024 run, see the notebook\n",
        "samples.csv": "sample,reagent\na,1M7\n",
    }.items():
        write(f"out/{name}", text)
    alpha, *others = probed(tmp_path / "out", names=("alpha", "mut_alpha", "beta"))
    assert alpha is None
    np.testing.assert_array_equal(others, [VALUES, VALUES])
    assert "passed over 5 file(s) that hold no reactivities: README.txt" in caplog.text


def test_two_files_for_one_rna_must_agree(write):
    np.testing.assert_array_equal(probed(write("alpha.shape", SHAPE), write("alpha.txt", MAP))[0], VALUES)
    with pytest.raises(InputError, match=r"other ones, from .*alpha\.shape"):
        probed(write("alpha.shape", SHAPE), write("alpha.txt", "1 0.9\n"))


def test_partial_cover_is_reported(write, caplog):
    probed(write("alpha.shape", SHAPE))
    assert not caplog.text
    probed(write("alpha.shape", "1 0.5\n3 1.25\n"))
    assert "covers 2 of the 4 bases of 'alpha'" in caplog.text


def test_data_numbered_from_another_start_say_where_they_fit():
    (data,) = read_probing_data(f"{place} {base} 0.5" for place, base in enumerate("GAUCCGAUAGC", 1))
    with pytest.raises(InputError, match="from position 4"):
        data.along("AAAGAUCCGAUAGC")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SHAPEMAPPER, True),
        (xml("a", "G", "1"), True),
        ('id,sequence,reactivity\na,GAUC,"1,2,3,4"\nb,GAUC,"1,2,3,4"\n', False),
        ("position,oligo,score\n1,GGGAAACCC,0.5\n2,GGGAAACCC,0.7\n", False),
        ("position,sequence,reactivity 1,reactivity 2\n1,G,0.1,0.2\n", True),
        (">SHAPE\nGAUC\n", False),
    ],
)
def test_probing_files_are_told_from_sequence_files(text, expected):
    assert holds_probing_data(text.splitlines(), ".txt") == expected


@pytest.mark.parametrize("values", [0.1, "0.1", [[0.1], [0.2]], [[0.1], 0.2], ["high"], {1: 0.1}])
def test_values_must_be_a_flat_list_of_numbers(values):
    with pytest.raises(InputError, match="flat list of numbers"):
        as_reactivity(values)


@pytest.mark.parametrize("text", ["0.5,nan,1.25,", "[0.5, None, 1.25, -999]", "0,5;;1,25;NA", '"0,5","","1,25",NA'])
def test_lists_in_a_cell(text):
    np.testing.assert_array_equal(parse_reactivity_cell(text), VALUES)


PROBED_BASES = st.lists(
    st.tuples(st.sampled_from("ACGUTacgu"), st.integers(-500, 4000).map(lambda value: value / 1000)),
    min_size=2,
    max_size=20,
)


def assert_read_back(text, probed_bases):
    (record,) = read_probed_records(text.splitlines())
    assert record.sequence == "".join(base for base, _ in probed_bases).upper().replace("T", "U")
    assert record.reactivity.tolist() == [value for _, value in probed_bases]


@given(
    probed_bases=PROBED_BASES,
    order=st.permutations(["position", "base", "coverage", "reactivity", "error"]),
    separator=st.sampled_from("\t,; "),
    mark=st.sampled_from(".,"),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "SHAPE reactivity\n\n", "# run 7\n"]),
)
def test_tables_are_read_back(probed_bases, order, separator, mark, case, quoting, title):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(map(case, order))
    for position, (base, value) in enumerate(probed_bases, 1):
        row = {"position": position, "base": base, "coverage": 900, "reactivity": value, "error": 0.1}
        writer.writerow(str(row[heading]).replace(".", mark) for heading in order)
    assert_read_back(title + text.getvalue(), probed_bases)


@given(probed_bases=PROBED_BASES, separator=st.sampled_from(["\t", " ", "   ", ",", ";"]))
def test_maps_and_xml_are_read_back(probed_bases, separator):
    rows = [(str(position), str(value), "0.1", base) for position, (base, value) in enumerate(probed_bases, 1)]
    assert_read_back("\n".join(map(separator.join, rows)), probed_bases)
    assert_read_back(xml("a", "".join(row[3] for row in rows), ",\n".join(row[1] for row in rows)), probed_bases)


@given(
    marks=st.text(".x|", min_size=1, max_size=30),
    width=st.integers(1, 30),
    title=st.sampled_from(["", "From the crystal structure\n\n"]),
    ending=st.sampled_from(["\n", "\r\n", " \n\n"]),
)
def test_constraints_are_read_back(tmp_path_factory, marks, width, title, ending):
    record = Record("a", "G" * len(marks))
    lines = [">a", record.sequence, *(marks[start : start + width] for start in range(0, len(marks), width))]
    path = tmp_path_factory.mktemp("constraints") / "c.txt"
    path.write_bytes((title + ending.join(lines)).encode())
    add_constraints([record], [path])
    assert record.constraint.may_open.tolist() == [mark != "x" for mark in marks]
    assert record.constraint.may_stay_unpaired.tolist() == [mark != "|" for mark in marks]


@pytest.mark.parametrize(
    "name", ["tar_with_coverage.tsv", "tar_from_r.csv", "tar_shapemapper_profile.txt", "tar_rnaframework.xml"]
)
def test_files_from_other_programs_give_the_reactivity_column(data, name):
    with (data / "faults/tar_with_coverage.tsv").open() as table:
        expected = [float(row["reactivity"]) for row in csv.DictReader(table, delimiter="\t")]
    if name.endswith(".xml"):
        expected[0] = np.nan  # this file has no value for the first base
    records = stemloop.read(data / "faults/tar.fa")
    add_reactivities(records, [data / "faults" / name])
    np.testing.assert_array_equal(records[0].reactivity, expected)
    if name != "tar_from_r.csv":  # the others name their bases
        (alone,) = stemloop.read(data / "faults" / name)
        assert alone.sequence == records[0].sequence
        np.testing.assert_array_equal(alone.reactivity, expected)
