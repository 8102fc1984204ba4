"""Sequences in the forms that users have them: pasted, ordered, exported and saved from a spreadsheet."""

import csv
import io
import textwrap
from contextlib import suppress

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import stemloop
from helpers import CLOVERLEAF, TRNA, random_rna
from stemloop.formats.labelled import read_labelled
from stemloop.formats.sample_sheet import read_sample_sheet
from stemloop.formats.tables import find_header, table_rows
from stemloop.runtime.errors import InputError

SHORT = "GGGAUCGAAAGAUCCCUUAGC"
LONG = random_rna(150, 1)
BOTH = [("one", TRNA), ("two", SHORT)]

each_example_rewrites_its_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def rnas(shortest=15, longest=200):
    return st.builds(random_rna, st.integers(shortest, longest), st.integers(0, 999))


def named_rnas(names):
    return st.lists(st.tuples(names, rnas()), min_size=1, max_size=4, unique_by=lambda rna: rna[0])


WORDS = st.sampled_from(["tRNA", "TAR", "hairpin", "HDV", "miR-21", "5S", "SAM-I", "rna_7", "sgRNA", "U1"])
PHRASES = WORDS | st.sampled_from(["5'UTR Müller", "tRNA (yeast)", "HIV TAR", "5S rRNA, E. coli"])


def read(path):
    return [(record.id, record.sequence) for record in stemloop.read(path)]


def pasted(sequence, numbers="", width=60):
    lines = []
    for start in range(0, len(sequence), width):
        part = sequence[start : start + width].lower().replace("u", "t")
        blocks = " ".join(textwrap.wrap(part, 10))
        forms = {"": blocks, "before": f"{start + 1:9d} {blocks}", "after": f"     {blocks:70}{start + len(part)}"}
        lines.append(forms[numbers] + "\n")
    return "".join(lines)


def workbook(**sheets):
    book, saved = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


@each_example_rewrites_its_file
@given(
    rnas(61, 400), st.sampled_from(["", "before", "after"]), st.sampled_from([50, 60]), st.sampled_from(["\n", "\r\n"])
)
def test_a_paste_from_a_database_is_one_rna(write, sequence, numbers, width, ending):
    assert read(write("paste.txt", pasted(sequence, numbers, width).replace("\n", ending))) == [("paste", sequence)]


@each_example_rewrites_its_file
@given(rnas(170, 400), st.integers(30, 80))
def test_a_wrapped_sequence_is_never_silently_several(write, sequence, width):
    sequence += "A" * (len(sequence) % width == 0)
    with pytest.raises(InputError, match=f"wrapped at {width}"):
        read(write("a.txt", textwrap.fill(sequence, width)))


@each_example_rewrites_its_file
@example([("tRNA", random_rna(120, 0))], 60, "\n")
@example([("tRNA", random_rna(15, 0)), ("TAR", random_rna(120, 0))], 60, "\n")
@given(named_rnas(PHRASES), st.sampled_from([60, 70, 1000]), st.sampled_from(["\n", "\n\n"]))
def test_names_need_no_marker(write, records, width, gap):
    text = gap.join(f"{name}\n{textwrap.fill(sequence, width)}" for name, sequence in records)
    path = write("a.txt", text)
    if any(len(sequence) > width and len(sequence) % width == 0 for _, sequence in records):  # lines of one length
        with pytest.raises(InputError, match="could be"):
            read(path)
    elif len(records) == 1 and len(records[0][1]) > width:  # the name could be the title of a list
        with suppress(InputError):
            assert read(path) == records
    else:
        assert read(path) == records


@each_example_rewrites_its_file
@given(
    rnas(15, 40),
    st.lists(st.sampled_from(["r{}", "m{}", "{}", "+{}", "/i2F{}/", "m{}*"]), min_size=40, max_size=40),
    st.sampled_from(["{}", "5'-{}-3'", "5\N{PRIME} {} 3\N{PRIME}", "/5Phos/{}/3Bio/", "5'-TAMRA-{}-OH-3'"]),
    st.sampled_from([">x\n{}\n", "Oligo name,Oligo sequence\nx,{}\n", "x\t{}\n", "x\n{}\n"]),
)
def test_an_order_sheet_gives_plain_bases(write, sequence, spellings, ends, layout):
    written = "".join(map(str.format, spellings, sequence)).rstrip("*")
    assert read(write("a.txt", layout.format(ends.format(written)))) == [("x", sequence)]


@each_example_rewrites_its_file
@example([("U1", SHORT)], [1, 2, 0], "id", "sequence", "pandas", ";", False)  # starts and ends as a .seq file does
@given(
    named_rnas(PHRASES),
    st.permutations(range(3)),
    st.sampled_from(["id", "Name", "rna_name", "Oligo ID", "construct"]),
    st.sampled_from(["sequence", "Oligo sequence", "Sequence (5'-3')", "sgRNA_seq"]),
    st.sampled_from(["plain", "pandas", "write.table", "xlsx"]),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_tables_round_trip(write, records, order, name, sequence, writer, separator, has_title):
    rows = [(name, sequence, "length"), *((*record, len(record[1]) + 2) for record in records)]
    rows = [[row[place] for place in order] for row in rows]
    if name == "construct":  # a heading that says nothing, so the first column must not be one of numbers
        rows = [[cell for place, cell in zip(order, row, strict=True) if place != 2] for row in rows]
    if writer in ("pandas", "write.table"):
        rows = [[""] * (writer == "pandas") + rows[0], *([str(k), *row] for k, row in enumerate(rows[1:], 1))]
    rows[:0] = [["Sequences"], []] * has_title
    if writer == "xlsx":
        assert read(write("a.xlsx", workbook(RNAs=rows))) == records
        return
    text = io.StringIO()
    quoting = csv.QUOTE_NONNUMERIC if writer == "write.table" else csv.QUOTE_MINIMAL
    separator = " " if writer == "write.table" and separator == ";" else separator
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    assert read(write("a.txt", text.getvalue())) == records


@each_example_rewrites_its_file
@given(named_rnas(WORDS), st.sampled_from(["genbank", "embl", "fastq", "clustal", "phylip-relaxed", "nexus"]))
def test_standard_formats_round_trip(write, records, kind):
    width = 0 if kind in ("genbank", "embl", "fastq") else max(len(sequence) for _, sequence in records)
    entries = [
        SeqRecord(
            Seq(sequence.ljust(width, "-")),
            name,
            name,
            "",
            annotations={"molecule_type": "RNA"},
            letter_annotations={"phred_quality": [31] * max(width, len(sequence))},
        )
        for name, sequence in records
    ]
    text = io.StringIO()
    SeqIO.write(entries, text, kind)
    assert read(write("a.txt", text.getvalue())) == records


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff>one\n{TRNA}\n\ufeff>two\n{SHORT}\n",
        f"\ufeff>one\n{TRNA}\ufeff>two\n{SHORT}",
        f"\ufeffid,sequence\none,{TRNA}\n\ufeffid,sequence\ntwo,{SHORT}\n",
        f"```fasta\n>one\n{TRNA}\n>two\n{SHORT}\n```\n",
        f"| Name | Sequence |\n|---|---|\n| one | {TRNA} |\n| two | {SHORT} |\n",
        f"rna\tsequence\n1\tone\t{TRNA}\n2\ttwo\t{SHORT}\n",
        f"sequence\tscore\none\t{TRNA}\t1\ntwo\t{SHORT}\t2\n",
        f'"sequence"\n"one" "{TRNA}"\n"two" "{SHORT}"\n',
        f",sequence\none,{TRNA}\ntwo,{SHORT}\n",
        f"Unnamed: 0,length,rna,sequence\n0,76,one,{TRNA}\n1,21,two,{SHORT}\n",
        f"No,RNA,Sequence\n1,one,{TRNA}\n2,two,{SHORT}\n",
        f"{TRNA}\tone\n{SHORT}\ttwo\n",
        f"My RNAs\none,{TRNA}\ntwo,{SHORT}\n",
        f"My RNAs, March\n\none\n{TRNA}\ntwo:\n{SHORT}\n",
        f"one\n{TRNA}\n{CLOVERLEAF} (-22.40)\ntwo\n{SHORT}\n{'.' * len(SHORT)}\n",
        f"one\n{pasted(TRNA, 'before')}two\n{pasted(SHORT, 'before')}",
        f">one\n3'-{TRNA[::-1]}-5'\n>two\n{SHORT[:-2]}dGdC\n",
        f"id,sequence,note\none,{TRNA},5 µM\ntwo,{SHORT},\n".encode("cp1252"),
        f"CLUSTAL O(1.2.4)\n\none {TRNA[:60]}\t60\ntwo {SHORT:-<60}\t21\n    *\n\n"
        f"one {TRNA[60:]}\t76\ntwo {'-' * 16}\t21\n",
    ],
)
def test_more_spellings_give_the_clean_records(write, text):
    assert read(write("a.txt", text)) == BOTH


@pytest.mark.parametrize(
    ("text", "sequences"),
    [
        ("ORIGIN\n" + pasted(LONG, "before") + "//\n" + pasted(TRNA, "before"), [LONG, TRNA]),
        (pasted(LONG, "before").lstrip(" 1"), [LONG]),
        (f"{textwrap.fill(LONG, 60)}\n\n{textwrap.fill(TRNA, 60)}\n", [LONG, TRNA]),
        (f"5'-{textwrap.fill(LONG, 40)}-3'\n", [LONG]),
        (f"1. {TRNA}\n2. {SHORT}\n", [TRNA, SHORT]),
        (f"My RNAs\n{SHORT}\n{TRNA}\n", [SHORT, TRNA]),
        (f"{' '.join(textwrap.wrap(SHORT, 3))}\n" * 2, [SHORT] * 2),
        ("GUGYCAGCMGCCGCGGUAA\nggacuachvggguwucuaau\n", ["GUGYCAGCMGCCGCGGUAA", "GGACUACHVGGGUWUCUAAU"]),
        ("acgurACGUmrs\n", ["ACGURACGUMRS"]),
        (f"{LONG[:60]}\n{LONG[60:120]}\n", [LONG[:60], LONG[60:120]]),
        (f"seq,{TRNA}\nother,{SHORT}\n", [TRNA, SHORT]),
        (f"Mine\nmy rna {TRNA}\nHIV TAR {SHORT}\n", [TRNA, SHORT]),
        (f"ACGU\n>a\n{SHORT}\n", ["ACGU", SHORT]),
        (f"{TRNA} {CLOVERLEAF} (-22.40)\n", [TRNA]),
        ("ACGU\nNNRY\n", ["ACGU", "NNRY"]),
        (f"RNA\n{SHORT.lower()}dtdt\n{TRNA}\n", [SHORT + "UU", TRNA]),
        ("Sequence\n" + pasted(LONG), [LONG]),
        (f"TAR {TRNA}\ntRNA {SHORT}\n", [TRNA, SHORT]),
    ],
)
def test_where_each_sequence_ends(write, text, sequences):
    assert [sequence for _, sequence in read(write("a.txt", text))] == sequences


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (pasted(LONG, "before").replace("121", "181"), "positions do not follow on"),
        (f"{textwrap.fill(LONG, 60)}\n{textwrap.fill(TRNA, 60)}\n", "wrapped at 60"),
        (f"gag\n{TRNA}\ntat\n{SHORT}\n", "'gag' could be a sequence, or the name"),
        (f"{TRNA}\nTAR\n{SHORT}\n", "the first sequence has none"),
        (f"one\n{SHORT}\n{TRNA}\ntwo\n{SHORT}\n", "2 lines under 'one'"),
        (f"my rna {TRNA}\n{SHORT}\n", "'my rna' stands beside a sequence"),
        ("name,tm\na,61\n", "no column named 'sequence'"),
        (f"{SHORT}\t{SHORT}\n", "several side by side"),
        (f"{SHORT}Z\n{TRNA}\n", "'Z' at position 22"),
        (">a\nRGRGRURCRURCRURCRU\n", "IUPAC codes or an order sheet"),
        (f">a\n{SHORT}/iSp18/{SHORT}\n", "modification /iSp18/"),
        (f"id,sequence,structure\na,3'-{TRNA}-5',{CLOVERLEAF}\n", "from 3' to 5'"),
        (f"name,Sense,Antisense\na,{SHORT},{SHORT}\n", "'Sense' and 'Antisense' each hold sequences"),
        (f"id,sequence\nMüller,{SHORT}\n".encode("cp1252"), "line 2: .*not UTF-8"),
        (f">Müller\n{SHORT}\n".encode("cp1252"), "not UTF-8"),
        ("@a\nACGU\n+\nIIII\n@b\nACGU\n+\nII\n", "FASTQ file is cut short or damaged after record 1"),
        (
            "LOCUS       X1   150 bp    RNA     linear   BCT 01-JAN-2020\nORIGIN\n        1 acgt\n",
            "GenBank file is cut",
        ),
        ("Dear colleague\n", "no sequence in a format that is known"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_named(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read(write("a.txt", text))


def test_what_is_not_used_is_named_in_a_warning(write, caplog):
    table = f"id,sequence,structure\none,{TRNA},cloverleaf (type I)\nENST2,Sequence unavailable,\ntwo,mG*{SHORT[1:]},\n"
    assert read(write("a.csv", table)) == BOTH
    assert [message.split(": ")[-1] for message in caplog.messages] == ["'one'", "'ENST2'", "'two'"]


def test_dot_bracket_is_found_beside_a_structure_in_words(write):
    (record,) = stemloop.read(write("a.csv", f"id,structure,sequence,dot_bracket\na,cloverleaf,{TRNA},{CLOVERLEAF}\n"))
    assert (record.structure >= 0).sum() == 2 * CLOVERLEAF.count("(")


def test_every_sheet_is_read_or_named(write, caplog):
    book = workbook(
        Notes=[["Ordered in March"]] * 150,
        First=[["Name", "Sequence"], ["one", TRNA]],
        Second=[["Reordered"], ["Oligo sequence", "ID"], [SHORT, "two"]],
    )
    assert read(write("a.xlsx", book)) == BOTH
    assert ["'Notes'" in message for message in caplog.messages] == [True]
    with pytest.raises(InputError, match="not an Excel workbook"):
        read(write("b.xlsx", book[:-100]))


def test_a_decimal_comma_is_no_row_name():
    lines = ["position,reactivity", "1,0,5", "2,1,25"]
    header = find_header(lines, {"position": ["position"], "reactivity": ["reactivity"]}, "reactivity")
    with pytest.raises(InputError, match="line 2 has 3 cells"):
        list(table_rows(lines, header))


def test_labels_and_samples_come_from_workbooks_and_from_r(write):
    reads = str(write("a.fq", ""))
    for labelled, sheet in (
        (
            write("l.xlsx", workbook(A=[["label", "sequence", "rna_name"], [1, TRNA, "one"]])),
            write("s.xlsx", workbook(A=[["Sample Name", "FASTQ 1"], ["wild type", "a.fq"]])),
        ),
        (
            write("l.txt", f'"label" "sequence" "rna_name"\n"1" 1 "{TRNA}" "one"\n'),
            write("s.txt", '"Sample Name" "FASTQ 1"\n"1" "wild type" "a.fq"\n'),
        ),
    ):
        assert [(rna.id, rna.label, rna.sequence) for rna in read_labelled(labelled)] == [("one", "1", TRNA)]
        assert [(sample.name, sample.lanes) for sample in read_sample_sheet(sheet)] == [("wild type", [[reads]])]


def test_a_full_stop_or_wide_letters_make_no_new_class(write):
    labels = ["tRNA", "tRNA.", "\uff54RNA", "misc."]
    table = "id,label,sequence\n" + "".join(f"r{k},{label},{SHORT}\n" for k, label in enumerate(labels))
    assert [rna.label for rna in read_labelled(write("a.csv", table))] == ["tRNA", "tRNA", "tRNA", "misc."]


def test_each_awkward_file_gives_its_rnas_or_the_true_cause(data):
    folder = data / "faults"
    known = dict(read(folder / "well_known.fa"))
    ((_, tar),), phe = read(folder / "tar.fa"), known["tRNAPhe_yeast"]
    long = known["5S_Ecoli"] + tar
    clean = {
        "biomart.fa": [("a", tar), ("c", phe)],
        "blocks_of_ten.txt": [("blocks_of_ten", long)],
        "book.xlsx": [("tar", tar)],
        "clustal.aln": [("tar", tar[:30]), ("tar2", tar[:30] + "AA")],
        "five_prime_marks.csv": [("tar", tar)],
        "genbank.gb": [("X1 E. coli 5S rRNA, complete sequence", long)],
        "names_without_marker.txt": [("tRNA", phe), ("TAR", tar)],
        "ncbi_paste.txt": [("ncbi_paste", long)],
        "order_sheet.fa": [("guide", tar), ("mod", tar)],
        "pandas_index.csv": [("tar", tar), ("phe", phe)],
        "structure_in_words.csv": [("tar", tar)],
    }
    assert {name: read(folder / name) for name in clean} == clean
    for name, cause in {"wrapped.txt": "one wrapped at 76", "windows_excel.csv": "line 2: .*not UTF-8"}.items():
        with pytest.raises(InputError, match=cause):
            read(folder / name)
