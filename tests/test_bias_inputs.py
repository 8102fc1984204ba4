"""Annotations, references and sample sheets."""

import shutil
import subprocess
import sys
from pathlib import Path

import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import REPOSITORY
from stemloop.bias.reference import find_targets, load_models, load_sequences, prepare_reference
from stemloop.formats.annotation import read_annotation, transcript_from_header
from stemloop.formats.reference import read_reference
from stemloop.formats.sample_sheet import read_sample_sheet
from stemloop.runtime.errors import InputError

GENOME = ">chr1 first\nAAACCCGGGTTTACGTacgtAAGGCCTTAA\n"


def features(*lines, contig="chr1"):
    return "".join(f"{contig}\tsource\t{kind}\t{start}\t{end}\t.\t-\t.\t{text}\n" for kind, start, end, text in lines)


def with_exons(text, *above, contig="chr1"):
    return features(*above, ("exon", 21, 24, text), ("exon", 2, 7, text), contig=contig)


ANNOTATIONS = {
    "Ensembl GTF": "#!genome-build x\n"
    + with_exons('gene_id "G1"; transcript_id "T1"; gene_name "ABC"; transcript_biotype "protein_coding";'),
    "GENCODE GTF": with_exons(
        'gene_id "G1"; transcript_id "T1"; gene_type "protein_coding"; gene_name "ABC"; level 2; tag "a; b";',
        ("gene", 2, 24, 'gene_id "G1"; gene_name "ABC";'),
    ).replace("\n", "\r\n"),
    "NCBI GTF": with_exons(
        'gene_id "G1"; transcript_id "T1"; gene "ABC";',
        ("gene", 2, 24, 'gene_id "G1"; transcript_id ""; gene_biotype "protein_coding";'),
        ("transcript", 2, 24, 'gene_id "G1"; transcript_id "T1"; transcript_biotype "mRNA";'),
    ),
    "Ensembl GFF3": with_exons(
        "Parent=transcript:T1;Name=E1",
        ("gene", 2, 24, "ID=gene:G1;Name=ABC;biotype=protein_coding;gene_id=G1"),
        ("mRNA", 2, 24, "ID=transcript:T1;Parent=gene:G1;Name=ABC-201;transcript_id=T1"),
    ),
    "TAIR GFF3": with_exons(
        "Parent=T1",
        ("gene", 2, 24, "ID=G1;Name=ABC"),
        ("mRNA", 2, 24, "ID=T1;Parent=G1"),
        ("protein", 2, 7, "ID=T1-Protein;Derives_from=T1"),
        ("CDS", 2, 7, "Parent=T1,T1-Protein;"),
    ),
    "NCBI GFF3": with_exons(
        "ID=exon-T1-1;Parent=rna-T1;gene=ABC",
        ("gene", 2, 24, "ID=gene-G1;Name=ABC"),
        ("mRNA", 2, 24, "ID=rna-T1;Parent=gene-G1"),
    )
    + "##FASTA\n>chr1\nACGT\n",
}


@pytest.mark.parametrize("dialect", ANNOTATIONS)
def test_each_dialect_gives_the_same_transcript(write, tmp_path, dialect):
    prepare_reference(tmp_path / "ref", write("g.fa", GENOME), write("a.gtf", ANNOTATIONS[dialect]))
    (model,) = load_models(tmp_path / "ref")
    assert (model.id, model.gene, model.gene_name, model.biotype) == ("T1", "G1", "ABC", "protein_coding")
    assert load_sequences(tmp_path / "ref") == ["CCTT" + "CGGGTT"]


def test_exons_alone_are_enough_and_organelles_are_known(write):
    (model,) = read_annotation(write("a.gtf", with_exons('transcript_id "T1";', contig="chrM")))
    assert (model.gene, model.exons, model.in_organelle) == ("T1", [(1, 7), (20, 24)], True)


def spans(path):
    return {model.id: model.exons for model in read_annotation(path)}


def test_refseq_genes_that_share_a_placeholder_stay_apart(write):
    def tags(gene, more=""):
        return f'gene_id "{gene}"; transcript_id "unknown_transcript_1"; {more}'

    text = features(
        ("gene", 1, 30, 'gene_id "a"; transcript_id ""; gene_biotype "protein_coding";'),
        ("CDS", 4, 30, tags("a")),
        ("stop_codon", 1, 3, tags("a")),
        ("CDS", 61, 70, tags("b", 'protein_id "P1";')),
        ("CDS", 41, 50, tags("b", 'protein_id "P1";')),
        ("CDS", 41, 58, tags("b", 'protein_id "P2";')),
        ("exon", 81, 90, tags("", 'gbkey "tRNA"; product "tRNA-Leu"; exon_number "1";')),
        ("exon", 121, 130, tags("", 'gbkey "tRNA"; product "tRNA-Leu"; exon_number "1";')),
        ("exon", 101, 110, tags("", 'gbkey "tRNA"; product "tRNA-Leu"; exon_number "2";')),
    )
    assert spans(write("a.gtf", text)) == {
        "a": [(0, 30)],
        "b": [(40, 50), (60, 70)],
        "b_copy2": [(40, 58)],
        "tRNA-Leu": [(80, 90)],
        "tRNA-Leu_copy2": [(100, 110), (120, 130)],
    }


def test_prokkas_features_and_its_genome_come_from_one_file(write, tmp_path):
    text = features(
        ("CDS", 1, 6, "ID=P_1;gene=abcD;locus_tag=P_1"),
        ("CDS", 7, 12, "ID=P_2;Parent=P_2_gene,P_2_mRNA;locus_tag=P_2"),
        ("gene", 7, 12, "ID=P_2_gene;locus_tag=P_2"),
        ("mRNA", 7, 12, "ID=P_2_mRNA;locus_tag=P_2"),
        ("tRNA", 13, 16, "ID=P_3;locus_tag=P_3"),
        ("rRNA", 17, 20, "Name=5S_rRNA"),
        ("repeat_region", 21, 24, "note=CRISPR"),
    )
    gff = write("a.gff", f"##gff-version 3\n{text}##FASTA\n{GENOME}")
    prepare_reference(tmp_path / "ref", gff, gff)
    assert [(model.id, model.gene_name, model.biotype) for model in load_models(tmp_path / "ref")] == [
        ("P_1", "abcD", "protein_coding"),
        ("P_2", "P_2", "protein_coding"),
        ("P_3", "P_3", "tRNA"),
        ("5S_rRNA", "5S_rRNA", "rRNA"),
    ]
    assert load_sequences(tmp_path / "ref") == ["GGGTTT", "AAACCC", "ACGT", "ACGT"]


def test_what_has_no_exons_is_counted_in_a_warning(write, caplog):
    text = with_exons("Parent=T1", ("mRNA", 2, 24, "ID=T1"), ("mRNA", 1, 30, "ID=T2"), ("exon", 1, 5, "Note=x"))
    assert list(spans(write("a.gff", text))) == ["T1"]
    assert "1 gene(s) or mRNA(s) with no exon or CDS, such as 'T2'" in caplog.text
    assert "1 exon or CDS line(s) that name no transcript" in caplog.text


def test_a_transcript_whose_kind_ends_in_gene_keeps_its_gene(write):
    above = ("transposable_element_gene", 2, 24, "ID=G1"), ("mRNA_TE_gene", 2, 24, "ID=T1;Parent=G1")
    (model,) = read_annotation(write("a.gff", with_exons("Parent=T1", *above)))
    assert (model.id, model.gene, model.biotype) == ("T1", "G1", "mRNA_TE_gene")


GENE_STYLES = {
    "RefSeq GTF": [
        ("gene", 'gene_id "@"; transcript_id "";'),
        ("CDS", 'gene_id "@"; transcript_id "unknown_transcript_1";'),
    ],
    "RefSeq GFF3": [("gene", "ID=gene-@"), ("CDS", "ID=cds-WP_1.1;Parent=gene-@;protein_id=WP_1.1")],
    "Prokka": [("CDS", "ID=@;locus_tag=@;product=hypothetical protein")],
    "Prokka with genes": [("gene", "ID=@_gene;locus_tag=@"), ("CDS", "ID=@;Parent=@_gene;locus_tag=@")],
    "Ensembl GTF": [(kind, 'gene_id "@"; transcript_id "@";') for kind in ("transcript", "exon", "CDS")],
}


@given(
    genes=st.lists(st.tuples(st.integers(1, 900), st.integers(3, 90), st.sampled_from("+-")), min_size=1, max_size=6),
    style=st.sampled_from(sorted(GENE_STYLES)),
    ending=st.sampled_from(["\n", "\r\n", "\t\n\n"]),
    random=st.randoms(),
)
def test_genes_are_read_back_in_any_style_and_order(tmp_path_factory, genes, style, ending, random):
    lines = [
        f"c\tx\t{kind}\t{start}\t{start + size - 1}\t.\t{strand}\t0\t{text.replace('@', f'g{number}')}{ending}"
        for number, (start, size, strand) in enumerate(genes)
        for kind, text in GENE_STYLES[style]
    ]
    random.shuffle(lines)
    path = tmp_path_factory.mktemp("genes") / "a.gff"
    path.write_bytes("".join(lines).encode())
    assert sorted((t.id, t.gene, t.exons, t.coding, t.strand) for t in read_annotation(path)) == [
        (f"g{number}", f"g{number}", [(start - 1, start + size - 1)], (start - 1, start + size - 1), strand)
        for number, (start, size, strand) in enumerate(genes)
    ]


@pytest.mark.parametrize("name", ["refseq.gtf", "prokka.gff"])
def test_bacterial_annotations_give_one_transcript_a_gene(data, tmp_path, name):
    prepare_reference(tmp_path / "ref", data / "faults/genome.fa", data / "faults" / name)
    rows = [line.split("\t") for line in (data / "faults" / name).read_text().splitlines()]
    assert [(model.exons, model.strand, model.biotype) for model in load_models(tmp_path / "ref")] == [
        ([[int(row[3]) - 1, int(row[4])]], row[6], "protein_coding") for row in rows if row[2] == "CDS"
    ]


def test_rseqc_tells_utrs_from_the_cds(write, tmp_path):
    coding, other = 'gene_id "G"; transcript_id "T";', 'gene_id "G"; transcript_id "retained";'
    text = features(
        ("exon", 101, 400, coding),
        ("exon", 601, 900, coding),
        ("CDS", 601, 700, coding),
        ("CDS", 304, 400, coding),
        ("stop_codon", 301, 303, coding),
        ("exon", 101, 400, other),
        ("exon", 601, 900, other),
    )
    prepare_reference(tmp_path / "ref", write("g.fa", ">chr1\n" + "ACGT" * 250), write("a.gtf", text))
    header = pysam.AlignmentHeader.from_references(["chr1"], [1000])
    with pysam.AlignmentFile(tmp_path / "a.bam", "wb", header=header) as bam:
        for start in (110, 150, 200, 350, 650, 800):
            bam.write(pysam.AlignedSegment.fromstring(f"r\t0\tchr1\t{start}\t60\t10M\t*\t0\t0\t*\t*", header))
    script = Path(sys.executable).with_name("read_distribution.py")
    report = subprocess.check_output([script, "-i", tmp_path / "a.bam", "-r", tmp_path / "ref/genes.bed"], text=True)
    counts = {cells[0]: cells[1:3] for cells in map(str.split, report.splitlines()) if cells and "Exons" in cells[0]}
    assert counts == {"CDS_Exons": ["200", "2"], "5'UTR_Exons": ["200", "1"], "3'UTR_Exons": ["200", "3"]}


@pytest.mark.parametrize(
    "header",
    [
        "T1.2 cdna chromosome:GRCh38:1:5:9:1 gene:G1.4 transcript_biotype:protein_coding gene_symbol:ABC",
        "T1.2|G1.4|OTT1|OTT2|ABC-201|ABC|100|protein_coding|",
    ],
)
def test_transcript_headers_and_target_names(header):
    models = [transcript_from_header("other", 50), transcript_from_header(header, 100)]
    assert find_targets(models, ["T1.2", "T1", "G1", "ABC", "abc"]) == [[1]] * 5
    with pytest.raises(InputError, match="no gene or transcript 'ABD'; did you mean 'ABC'"):
        find_targets(models, ["ABD"])


def test_chromosome_names_that_differ_are_named(write, tmp_path):
    with pytest.raises(InputError, match=r"a\.gtf has '1' where .*g\.fa has 'chr1'"):
        prepare_reference(
            tmp_path / "ref", write("g.fa", GENOME), write("a.gtf", with_exons('gene_id "G";', contig="1"))
        )


@pytest.mark.skipif(not shutil.which("hisat2_extract_splice_sites.py"), reason="needs HISAT2")
def test_splice_sites_equal_those_of_hisat2s_script(tmp_path):
    example = REPOSITORY / "resources/example"
    prepare_reference(tmp_path / "ref", example / "genome.fa", example / "genes.gtf")
    expected = subprocess.check_output(["hisat2_extract_splice_sites.py", example / "genes.gtf"], text=True)
    assert (tmp_path / "ref/splice_sites.txt").read_text() == expected != ""


def test_spliced_transcripts_equal_ensembls(data, tmp_path):
    folder = data / "rnaseq/airway"
    prepare_reference(tmp_path / "ref", folder / "genome.fa.gz", folder / "genes.gtf.gz")
    ours = dict(
        zip((model.id for model in load_models(tmp_path / "ref")), load_sequences(tmp_path / "ref"), strict=True)
    )
    theirs = {name: sequence for name, _, sequence in read_reference(folder / "transcripts.fa.gz")}
    assert len(ours) > 1300
    assert ours.items() <= theirs.items()


@pytest.fixture
def sheet(write):
    for name in ("a1.fq", "a2.fq", "b 1.fq", "c.bam"):
        write(name, "")
    return lambda text: read_sample_sheet(write("sheet.txt", text))


@pytest.mark.parametrize(
    "text",
    [
        "sample\tfq1\tfq2\tbam\tstrandedness\n001\ta1.fq\ta2.fq\t\treverse\nNA\t\t\tc.bam\n001\tb 1.fq\n",
        "\ufeffRun 7;;\r\nSample;FASTQ_1;FASTQ_2;Strand\r\n"
        "001;a1.fq;a2.fq;RF\r\n;;;\r\nNA;c.bam;NA;\r\n001;b 1.fq;;auto\r\n",
    ],
)
def test_sheets_as_people_save_them(sheet, tmp_path, text):
    first, second = sheet(text)
    assert (first.name, first.strandedness, [len(lane) for lane in first.lanes]) == ("001", "reverse", [2, 1])
    assert (second.name, second.bams) == ("NA", [str(tmp_path / "c.bam")])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample,fq1\nx,gone.fq\n", "sample 'x': gone.fq: no such file"),
        ("sample,fq1,fq2\nx,a1.fq,a1.fq\n", "listed twice"),
        ("sample,fq1,fq22\nx,a1.fq,a2.fq\n", "a2.fq is in a column that is not named"),
        ("sample,fq1,strandedness\nx,a1.fq,revers\n", "did you mean 'reverse'"),
        ("sample,fq1,fq2\nx,,a2.fq\n", "a row needs"),
        ("sample,file\nx,a1.fq\n", "needs the columns"),
    ],
)
def test_bad_sheets_name_the_cause(sheet, text, cause):
    with pytest.raises(InputError, match=cause):
        sheet(text)
