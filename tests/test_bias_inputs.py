"""Annotations, references and sample sheets."""

import shutil
import subprocess

import pytest

from helpers import REPOSITORY
from stemloop.bias.reference import find_targets, load_models, load_sequences, prepare_reference
from stemloop.errors import InputError
from stemloop.formats.annotation import read_annotation, transcript_from_header
from stemloop.formats.reference import read_reference
from stemloop.formats.sample_sheet import read_sample_sheet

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
