"""Transcripts from GTF and GFF3, and from the headers of a transcript FASTA."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from stemloop.errors import InputError, located
from stemloop.formats.text import read_lines

_GTF_ATTRIBUTE = re.compile(r'(\w+)\s+(?:"([^"]*)"|([^;\s]+))')
_GFF_ATTRIBUTES = re.compile(r"\s*[\w.-]+=")
_EXONS = {"exon", "pseudogenic_exon", "noncoding_exon"}
_ORGANELLE = re.compile(r"(chr)?(M|MT|Mito|mitochondri\w*|Pt|Pltd|chloroplast|plastid)|chrC", re.IGNORECASE)
_ORGANELLE_GENE = re.compile(r"(mt-|AT[CM]G\d)", re.IGNORECASE)
_BIOTYPE_KEYS = ("transcript_biotype", "transcript_type", "biotype", "gene_biotype", "gene_type")
_MITOCHONDRIAL_CODES = {"2", "3", "5"}
_CODING = {"protein_coding", "mRNA"}


@dataclass
class Transcript:
    id: str
    gene: str
    gene_name: str
    contig: str
    strand: str
    exons: list[tuple[int, int]] = field(default_factory=list)  # from 0, half-open, in the contig's order
    biotype: str = ""  # "protein_coding", another kind, or "" where the source does not say
    in_organelle: bool = False

    @property
    def length(self) -> int:
        return sum(stop - start for start, stop in self.exons)


def merged_spans(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(stop, merged[-1][1]))
        else:
            merged.append((start, stop))
    return merged


def _attributes(text: str) -> dict[str, str]:
    if _GFF_ATTRIBUTES.match(text):
        return {key.strip(): value for key, _, value in (item.partition("=") for item in text.split(";"))}
    return {key: quoted or bare for key, quoted, bare in _GTF_ATTRIBUTE.findall(text)}


def _first(attributes: dict[str, str], *keys: str) -> str:
    return unquote(next((attributes[key] for key in keys if attributes.get(key)), ""))


def _biotype(kind: str) -> str:
    return "protein_coding" if kind in _CODING else "" if kind in ("transcript", "gene") else kind


def _features(path: Path) -> Iterator[tuple[str, str, int, int, str, dict[str, str]]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.startswith(("##FASTA", ">")):
            return
        if not line.strip() or line.startswith(("#", "track ", "browser ")):
            continue
        cells = line.split("\t", 8)
        if len(cells) < 9 or not (cells[3].isdecimal() and cells[4].isdecimal() and 0 < int(cells[3]) <= int(cells[4])):
            raise InputError(f"line {number} is not GTF or GFF3, which have nine columns separated by tabs")
        yield cells[0], cells[2], int(cells[3]) - 1, int(cells[4]), cells[6], _attributes(cells[8])


def read_annotation(path: Path) -> list[Transcript]:
    """Every transcript with exons, or failing those a CDS. It needs no `gene` or `transcript` lines."""
    described: dict[str, tuple[str, dict[str, str]]] = {}  # by ID or id: the kind of feature and its attributes
    parts: dict[tuple[str, str, str], tuple[dict[str, str], list[tuple[int, int]], list[tuple[int, int]]]] = {}
    organelles = set()
    with located(path):
        for contig, kind, start, stop, strand, attributes in _features(path):
            if attributes.get("transl_table") in _MITOCHONDRIAL_CODES:
                organelles.add(contig)  # all that NCBI's GTF says of where a contig lies
            if kind in _EXONS or kind == "CDS":
                parents = attributes.get("Parent") or attributes.get("transcript_id") or attributes.get("gene_id")
                for parent in parents.split(",") if parents else []:
                    _, exons, coding = parts.setdefault((parent, contig, strand), (attributes, [], []))
                    (exons if kind in _EXONS else coding).append((start, stop))
            elif kind == "region" and attributes.get("genome") in ("mitochondrion", "chloroplast", "plastid"):
                organelles.add(contig)
            elif key := attributes.get("ID") or attributes.get(
                {"gene": "gene_id", "transcript": "transcript_id"}.get(kind, "")
            ):
                described[key] = (kind, attributes)
        if not parts:
            raise InputError("it has no exon with a transcript_id or a Parent")

    transcripts: dict[str, Transcript] = {}
    for (parent, contig, strand), (of_exon, exons, coding) in parts.items():
        kind, own = described.get(parent, ("", {}))
        if kind in ("protein", "polypeptide"):  # TAIR gives each CDS its protein as a second parent
            continue
        gene_key = (
            own.get("Parent") or own.get("gene_id") or of_exon.get("gene_id") or of_exon.get("gene_name") or parent
        )
        of_gene = described.get(gene_key, ("", {}))[1]
        known = of_gene | of_exon | own
        name = _first(own, "transcript_id") or re.sub("^(transcript:|rna-)", "", unquote(parent))
        gene = _first(of_gene, "gene_id") or re.sub("^(gene:|gene-)", "", unquote(gene_key))
        transcript = Transcript(
            id="_".join(name.split()),
            gene=gene,
            gene_name=_first(known, "gene_name", "gene") or _first(of_gene, "Name") or gene,
            contig=contig,
            strand="-" if strand == "-" else "+",
            exons=merged_spans(exons or coding),
            biotype=_biotype(_first(known, *_BIOTYPE_KEYS) or ("mRNA" if coding else kind)),
            in_organelle=contig in organelles or bool(_ORGANELLE.fullmatch(contig)),
        )
        # UCSC and RefSeq repeat an id where a transcript maps to several places.
        copy = 1
        while transcript.id in transcripts:
            copy += 1
            transcript = replace(transcript, id=f"{name}_copy{copy}")
        transcripts[transcript.id] = transcript
    return list(transcripts.values())


def transcript_from_header(header: str, length: int) -> Transcript:
    """A transcript as its own contig, with what Ensembl's, GENCODE's or RefSeq's header says of it."""
    name, _, description = header.strip().replace("\t", " ").partition(" ")
    tags = dict(re.findall(r"(\w+)[:=]([^\s\]]+)", description))
    if len(fields := name.split("|")) > 7:
        biotype = "protein_coding" if any(field.startswith("CDS:") for field in fields) else fields[7]
        name, tags = fields[0], {"gene": fields[1], "gene_symbol": fields[5], "biotype": biotype}
    elif refseq := re.match(r"[NX]([MR])_\d", name):
        symbols = re.findall(r"\(([^()\s]+)\),", description) or [name]
        tags = {"gene": symbols[-1], "biotype": "mRNA" if refseq[1] == "M" else "ncRNA"} | tags
    gene = tags.get("gene", name)
    gene_name = tags.get("gene_symbol", gene)
    chromosome = [*tags.get("chromosome", "").split(":"), ""][1]
    in_organelle = bool(_ORGANELLE.fullmatch(chromosome) or _ORGANELLE_GENE.match(gene_name))
    return Transcript(
        name, gene, gene_name, name, "+", [(0, length)], _biotype(_first(tags, *_BIOTYPE_KEYS)), in_organelle
    )
