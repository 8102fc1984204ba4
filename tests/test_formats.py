import gzip
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stemloop
from helpers import CLOVERLEAF, TRNA, pair_set, pair_tables, random_rna
from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.evidence import add_constraints, add_reactivities
from stemloop.formats.fasta import read_fasta
from stemloop.formats.pairlists import format_bpseq, format_ct, read_bpseq, read_ct
from stemloop.formats.probing_files import read_probing_data
from stemloop.formats.reader import stream_records
from stemloop.formats.records import Record
from stemloop.formats.text import read_lines
from stemloop.runtime.errors import InputError
from stemloop.structure.pairs import to_dotbracket

HAIRPIN = "GGGAAACCC"
FASTA = f">one\n{TRNA}\n>two\n{HAIRPIN}\n"
DNA = TRNA.replace("U", "T")


@pytest.mark.parametrize(
    "content",
    [
        FASTA,
        FASTA.lower(),
        FASTA.replace("U", "T"),
        FASTA.replace("\n", "\r\n"),
        FASTA.replace("\n", "\r"),
        FASTA.replace("\n", " \n\n"),
        FASTA.strip(),
        "\ufeff" + FASTA,
        "My RNAs, March\n" + FASTA,
        gzip.compress(FASTA.encode(), mtime=0),
        f">one\n{textwrap.fill(TRNA, 10)}\n>two\n---GGG..AAA\n--CCC--\n-----\n",
        f">one\n 1 {DNA[:10]} {DNA[10:20]}\n21 {DNA[20:]}\n> two\n{HAIRPIN}\n.........\n",
        f">one\n{TRNA}\n{CLOVERLEAF} (-22.40)\n>two\n{HAIRPIN}\n<<<...\n>>>\n",
        f"id\tsequence\none\t{TRNA}\ntwo\t{HAIRPIN}\n",
        f'"ID","Sequence","Note"\r\n"one","{DNA}","a, b"\r\n,,\r\ntwo,{HAIRPIN},\r\n',
        f"Sequence list;;\n;;\nNo;Name;Sequence (5'-3')\n1;one;{TRNA}\n2;two;{HAIRPIN}\n",
        f'id,sequence\none,"{TRNA[:30]}\n{TRNA[30:]}"\ntwo,{HAIRPIN}\n',
        f'id\tsequence\tnote\none\t{TRNA}\t"open\ntwo\t{HAIRPIN}\t5" end\n',
        f"id   sequence\none  {TRNA}\ntwo  {HAIRPIN}\n",
        f"one\t{TRNA}\ntwo\t{HAIRPIN}\n",
        f"# STOCKHOLM 1.0\none {TRNA[:40]}\ntwo GGG{'-' * 37}\n\none {TRNA[40:]}\ntwo AAACCC{'.' * 30}\n//\n",
        f";\none\n{TRNA}1\n;a comment\ntwo\nGGG\nAAACCC1\n",
    ],
)
def test_every_spelling_gives_the_clean_records(write, content):
    records = stemloop.read(write("input.txt", content))
    assert [(record.id, record.sequence) for record in records] == [("one", TRNA), ("two", HAIRPIN)]


def test_bare_sequences_are_named_after_the_file(write):
    records = stemloop.read(write("mine.txt", f"{TRNA}\n\n{HAIRPIN.lower()}\n"))
    assert [(record.id, record.sequence) for record in records] == [("mine_1", TRNA), ("mine_2", HAIRPIN)]


def test_a_large_table_streams_through_quoted_line_breaks(write):
    table = write("a.csv", "id,sequence\nfirst,ACGU\n" + 'r,"AC\nGU"\n' * 6000)
    assert [record.sequence for record in stream_records([table])] == ["ACGU"] * 6001


def test_repeated_ids_keep_every_record(write):
    records = stemloop.read(write("a.fa", ">a\nAAAA\n>a\nCCCC\n>a_2\nGGGG\n>a\nUUUU\n"))
    assert {record.id: record.sequence for record in records} == {
        "a": "AAAA",
        "a_3": "CCCC",
        "a_2": "GGGG",
        "a_4": "UUUU",
    }


def test_a_folder_is_read_in_order_and_other_files_are_named(write, tmp_path, caplog):
    write("b.fa", ">b\nACGU\n"), write("a/x.FASTA.gz", gzip.compress(b">a\nACGU\n")), write("notes.pdf", b"\0")
    assert [record.id for record in stemloop.read(tmp_path)] == ["a", "b"]
    assert "notes.pdf" in caplog.text


def test_the_consensus_is_projected_onto_each_member(write):
    text = "# STOCKHOLM 1.0\n#=GF AC RF1\na GGAAGACCAC\nb G-AAGACCA-\n#=GC SS_cons <<__A_>>:a\n//\n"
    records = stemloop.read(write("a.sto", text))
    assert [pair_set(record.structure) for record in records] == [{(0, 7), (1, 6), (4, 9)}, {(0, 6)}]
    assert records[0].family == "RF1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no sequence"),
        ("id\tsequence\n", "no sequence"),
        (">ok\nACGU\n>p53\nMEEPQSDPSVEPPLSQETF\n", "record 'p53'.*protein"),
        (">p\nMKVHRSWDYKKRSVMHW\n", "record 'p'.*protein"),
        (">a\n>b\nACGU\n", "record 'a': it has no sequence"),
        (">a\nGGGAAACCC\n((((..)))\n", "record 'a': unbalanced"),
        (">a\nGGGAAACCC\n((....)))\n", "record 'a': unbalanced"),
        (">a\nGGGAAACCC\n((...))\n", "covers 7 positions but the sequence has 9"),
        (">a\nGGG%CCC\n", "'%' at position 4"),
        (textwrap.fill(TRNA, 60), "wrapped at 60"),
        ("id,rna letters,x\na,ACGU,1\n", "no column named 'sequence'"),
        ("id,sequence\na,ACGU\nb,\n", "line 3: record 'b': it has no sequence"),
        ("id,sequence\na,b,ACGU\n", "line 2 has 3 cells"),
        ("id,sequence,sequence\na,ACGU,GGGG\n", "two columns"),
        ("3 x\n1 G 0 2 0 1\n2 A 1 3 0 2\n", "announces 3 bases but 2 follow"),
        ("1 G 3\n2 A 0\n3 C 0\n", "does not pair with it"),
        ("1 G 0\n3 C 0\n", "base 3 stands where base 2 should"),
        ("# STOCKHOLM 1.0\na ACGU\n", "cut short"),
        (FASTA.encode("utf-16"), "not UTF-8"),
        (gzip.compress(FASTA.encode(), mtime=0)[:-12], "truncated"),
    ],
)
def test_bad_input_gets_one_line_with_the_file_and_the_cause(write, content, cause):
    with pytest.raises(InputError, match=rf"^[^\n]*bad\.txt: [^\n]*{cause}[^\n]*$"):
        stemloop.read(write("bad.txt", content))


@given(pair_tables(), st.integers(5, 40))
def test_structure_files_round_trip(partners, width):
    sequence = random_rna(len(partners), width)
    wrapped = ">x y\n" + "\n".join(
        text[start : start + width]
        for text in (sequence, to_dotbracket(partners))
        for start in range(0, len(text), width)
    )
    for read, text in (
        (read_ct, format_ct("x y", sequence, partners) * 2),
        (read_bpseq, format_bpseq("x y", sequence, partners) * 2),
        (read_fasta, f"{wrapped}\n{wrapped}"),
    ):
        records = list(read(text.splitlines()))
        assert [(r.id, r.sequence, r.structure.tolist()) for r in records] == [("x y", sequence, partners.tolist())] * 2


@pytest.mark.parametrize(
    "text",
    [
        "1\t0.5\n2\t-999\n3\t1.25\n",
        "1 0.5\n3 1.25\n",
        "position,reactivity\n1,0.5\n2,nan\n3,1.25\n,\n",
        "My data\n1;0,5\n2;\n3;1,25\n",
        "1 G 0.5\n2 A\n3 U 1.25\n",
        "1\t0.5\t0.1\tG\n2\t-999.000\t0\tA\n3\t1.25\t0.2\tT\n",
    ],
)
def test_reactivity_spellings(text):
    np.testing.assert_array_equal(read_probing_data(text.splitlines())[0].along("GAUC"), [0.5, np.nan, 1.25, np.nan])


def test_a_reactivity_column_loses_its_gaps(write):
    (record,) = stemloop.read(write("a.tsv", "id\tsequence\treactivity\na\tGA-U\t0.5,-999,nan,2\n"))
    np.testing.assert_array_equal(record.reactivity, [0.5, np.nan, 2])


def test_evidence_finds_its_record(write):
    records = [Record("a/b.1 first", "GAUC"), Record("other", "GAUC")]
    add_reactivities(records, [write("a_b.1.shape", "2 0.7\n")])
    add_constraints(records, [write("c.txt", ">other\nGATC\nx..|\n")])
    assert (records[0].reactivity[1], records[1].reactivity, records[0].constraint) == (0.7, None, None)
    assert records[1].constraint.may_stay_unpaired.tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("alpah.shape", "1 0\n", "did you mean 'alpha'"),
        ("alpha.shape", "5 0\n", "has 4 bases"),
        ("alpha.map", "1 0.1 0 C\n", "C at position 1, but the RNA has G"),
        ("alpha.shape", "1 0.1\n1 0.2\n", "line 2"),
        ("alpha.shape", "1 high\n", "not a number"),
    ],
)
def test_reactivities_that_do_not_fit_are_refused(write, name, text, cause):
    with pytest.raises(InputError, match=cause):
        add_reactivities([Record("alpha", "GAUC"), Record("beta", "GAUC")], [write(name, text)])


def count_in_file(path):
    """Bases and pairs of a CT or BPSEQ file, counted without our readers."""
    column = 4 if path.suffix == ".ct" else 2
    lines = [line.split() for line in path.read_text().splitlines()]
    partners = [int(line[column]) for line in lines if len(line) > column and line[0].isdigit() and len(line[1]) == 1]
    return len(partners), np.count_nonzero(partners) // 2


def test_files_as_other_programs_write_them(data):
    records = {path.name: stemloop.read(path) for path in (data / "formats").iterdir() if path.suffix != ".shape"}
    for name, found in records.items():
        if name.endswith((".ct", ".bpseq")):
            counted = sum(len(r.sequence) for r in found), sum(len(pair_set(r.structure)) for r in found)
            assert counted == count_in_file(data / "formats" / name), name
    several = {name: len(found) for name, found in records.items() if len(found) > 1}
    assert several == {
        "rfam_RF00165.sto": 52,
        "rfam_RF01074.sto": 4,
        "rnafold_mfe.out": 3,
        "rnafold_pf.out": 50,
        "rnastructure_allsub_multi.ct": 4,
        "rnastructure_fold_multi.ct": 2,
        "vienna_alignment.stk": 3,
    }
    (seq,), (bracket,) = records["rnastructure_RA7680.seq"], records["rnastructure_ct2dot.bracket"]
    assert (seq.id, seq.sequence) == (bracket.id, bracket.sequence)
    assert np.array_equal(bracket.structure, parse_structure(CLOVERLEAF))
    assert len(records["superfold_16S_1m7.map"][0].reactivity) == 1542
    assert [
        len(read_probing_data(read_lines(path))[0].values) for path in sorted((data / "formats").glob("*.shape"))
    ] == [
        155,
        79,
    ]
