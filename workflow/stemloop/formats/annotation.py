"""Transcripts from GTF and GFF3, and from the headers of a transcript FASTA."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from stemloop.formats.gff import Feature, read_features
from stemloop.runtime.errors import InputError, located

log = logging.getLogger(__name__)

Span = tuple[int, int]  # from 0, half-open

_EXONS = {"exon", "pseudogenic_exon", "noncoding_exon"}
_CODING_PARTS = {"cds", "start_codon", "stop_codon"}  # GTF leaves the stop codon out of the CDS
_UTRS = {"utr", "5utr", "3utr", "five_prime_utr", "three_prime_utr"}
_PARTS = _EXONS | _CODING_PARTS | _UTRS
_GENE = re.compile(r"(\w+_)?(pseudo)?gene", re.IGNORECASE)
_RNA = re.compile(r"\w*(RNA|transcript)|ribozyme", re.IGNORECASE)
# RefSeq gives one such id to every gene that has no transcript record.
_NO_TRANSCRIPT_ID = re.compile(r"unknown_transcript(_\d+)?|\.?")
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
    coding: Span | None = None  # on the contig, from the first coding base to the last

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


def _first(attributes: dict[str, str], *keys: str) -> str:
    return unquote(next((attributes[key] for key in keys if attributes.get(key)), ""))


def _biotype(kind: str) -> str:
    return "protein_coding" if kind in _CODING else "" if kind in ("transcript", "gene") else kind


@dataclass
class _Parts:
    """The lines of one transcript."""

    parent: str  # the id that they share
    first: Feature
    exons: list[Span] = field(default_factory=list)
    utrs: list[Span] = field(default_factory=list)
    coding: dict[str, list[Span]] = field(default_factory=dict)  # by protein

    def add(self, feature: Feature) -> None:
        if (kind := feature.kind.lower()) in _CODING_PARTS:
            protein = feature.attributes.get("protein_id") or next(reversed(self.coding), "")
            self.coding.setdefault(protein, []).append(feature.span)
        else:
            (self.utrs if kind in _UTRS else self.exons).append(feature.span)


class _Annotation:
    """Lines sorted into genes and transcripts. They may come in any order."""

    def __init__(self) -> None:
        self.genes: dict[str, Feature] = {}
        self.described: dict[str, Feature] = {}  # all else that has an id
        self.parts: dict[tuple[str, ...], _Parts] = {}
        self.whole_rnas: dict[tuple[str, ...], _Parts] = {}  # which stand in where an RNA has no exon lines
        self.organelles: set[str] = set()
        self.orphans = 0
        self._gene_of: dict[str, str] = {}
        self._nameless = Counter[str]()

    def add(self, feature: Feature) -> None:
        attributes = feature.attributes
        kind = feature.kind.lower()
        # The genetic code is all that NCBI's GTF says of where a contig lies.
        if attributes.get("transl_table") in _MITOCHONDRIAL_CODES or (
            kind == "region" and attributes.get("genome") in ("mitochondrion", "chloroplast", "plastid")
        ):
            self.organelles.add(feature.contig)
        if kind in _PARTS:
            owners = [(parent, "") for parent in attributes.get("Parent", "").split(",") if parent]
            owners = owners or self._owner(feature)
            self.orphans += not owners
            for owner in owners:
                key = (*owner, feature.contig, feature.strand)
                if key not in self.parts:
                    self.parts[key] = _Parts(owner[0], feature)
                self.parts[key].add(feature)
        elif _GENE.fullmatch(kind) and "Parent" not in attributes:  # TAIR's mRNA_TE_gene is a transcript
            if name := attributes.get("ID") or attributes.get("gene_id"):
                self.genes[name] = feature
        elif _RNA.fullmatch(kind) and attributes:
            owners = [(attributes["ID"], "")] if attributes.get("ID") else self._owner(feature)
            ((name, apart),) = owners or [(attributes.get("Name") or feature.kind, str(feature.span))]
            self.described[name] = feature
            key = (name, apart, feature.contig, feature.strand)
            self.whole_rnas.setdefault(key, _Parts(name, feature)).add(feature)
        elif attributes.get("ID"):
            self.described[attributes["ID"]] = feature

    def _owner(self, feature: Feature) -> list[tuple[str, str]]:
        """For a line with no Parent: its transcript's name, and what keeps that apart from others of the name."""
        attributes = feature.attributes
        kind = feature.kind.lower()
        transcript = attributes.get("transcript_id", "")
        gene = attributes.get("gene_id", "")
        if not _NO_TRANSCRIPT_ID.fullmatch(transcript):
            if gene:
                self._gene_of[transcript] = gene
            is_gtf = "ID" not in attributes
            return [(transcript, self._gene_of.get(transcript, "") if is_gtf else "")]
        if gene:
            return [(gene, "")]
        if transcript:  # RefSeq's organelle tRNAs, which have no gene_id either
            name = _first(attributes, "locus_tag", "gene", "product") or transcript
            is_next = kind in ("exon", "cds") and attributes.get("exon_number", "1") == "1"
            self._nameless[name] += is_next
            return [(name, str(self._nameless[name] + (kind not in _PARTS)))]
        # Prokka, Bakta and Prodigal write a CDS that stands alone.
        name = (attributes.get("ID") if kind == "cds" else "") or attributes.get("locus_tag", "")
        return [(name, "")] if name else []

    def _gene_key(self, parts: _Parts) -> str:
        own = self.described[parts.parent].attributes if parts.parent in self.described else {}
        of_part = parts.first.attributes
        return (
            own.get("Parent")
            or of_part.get("gene_id")
            or own.get("gene_id")
            or of_part.get("gene_name")
            or parts.parent
        )

    def _is_second_parent(self, parts: _Parts) -> bool:
        """TAIR gives each CDS its protein as a second parent, and Prokka its gene."""
        if parts.parent in self.described:
            return self.described[parts.parent].kind in ("protein", "polypeptide")
        parents = parts.first.attributes.get("Parent", "").split(",")
        return parts.parent in self.genes and any(
            _RNA.fullmatch(self.described[parent].kind) for parent in parents if parent in self.described
        )

    def _transcripts_of(self, parts: _Parts) -> Iterator[Transcript]:
        feature = self.described.get(parts.parent)
        gene_key = self._gene_key(parts)
        if parts.first.kind.lower() not in _PARTS:
            feature = parts.first
        own = feature.attributes if feature else {}
        gene_line = self.genes.get(gene_key) or self.described.get(gene_key)
        of_gene = gene_line.attributes if gene_line else {}
        known = of_gene | parts.first.attributes | own
        gene = _first(of_gene, "gene_id") or _without_id_affixes(gene_key, known)
        name = _first(own, "transcript_id")
        if _NO_TRANSCRIPT_ID.fullmatch(name):
            name = _without_id_affixes(parts.parent, known)
        kind = "mRNA" if parts.coding else feature.kind if feature else known.get("gbkey", "")
        is_pseudo = known.get("pseudo", "").lower() == "true"
        proteins = list(parts.coding.values())
        # With no exons to join them, each protein of a gene has a transcript of its own.
        for coding in proteins if proteins and not parts.exons else [[span for spans in proteins for span in spans]]:
            exons = merged_spans(parts.exons or coding + parts.utrs)
            yield Transcript(
                id="_".join(name.split()),
                gene=gene,
                gene_name=_first(known, "gene_name", "gene") or _first(of_gene, "Name") or gene,
                contig=parts.first.contig,
                strand="-" if parts.first.strand == "-" else "+",
                exons=exons,
                biotype=_biotype(_first(known, *_BIOTYPE_KEYS) or ("pseudogene" if is_pseudo else kind)),
                in_organelle=parts.first.contig in self.organelles or bool(_ORGANELLE.fullmatch(parts.first.contig)),
                coding=_extent(coding, exons),
            )

    def transcripts(self) -> tuple[list[Transcript], list[str]]:
        """The transcripts in the file's order, and the ids of genes and mRNAs whose exons the file does not give."""
        chosen = [parts for parts in self.parts.values() if not self._is_second_parent(parts)]
        named = {(parts.parent, parts.first.contig) for parts in self.parts.values()}
        lacking = []
        for key, whole in self.whole_rnas.items():
            if key in self.parts or ("ID" in whole.first.attributes and (whole.parent, whole.first.contig) in named):
                continue
            # An mRNA's span may hold introns. That of a tRNA or rRNA without exon lines is the RNA.
            if next(self._transcripts_of(whole)).biotype not in ("protein_coding", ""):
                chosen.append(whole)
            elif (self._gene_key(whole), whole.first.contig) not in named:
                lacking.append(whole.parent)
        covered = {self._gene_key(parts) for parts in (*self.parts.values(), *self.whole_rnas.values())}
        for name, gene in self.genes.items():
            if name in covered:
                continue
            if _first(gene.attributes, *_BIOTYPE_KEYS) in ("tRNA", "rRNA", "tmRNA", "ncRNA"):
                chosen.append(_Parts(name, gene, [gene.span]))
            else:
                lacking.append(name)
        chosen.sort(key=lambda parts: parts.first.line)
        return [transcript for parts in chosen for transcript in self._transcripts_of(parts)], lacking


def _without_id_affixes(name: str, attributes: dict[str, str]) -> str:
    """An id without what Ensembl, NCBI and Prokka add to tell a gene's line from its transcript's."""
    if (tag := attributes.get("locus_tag")) and name in (f"{tag}_gene", f"{tag}_mRNA"):
        return tag
    return re.sub("^(transcript:|rna-|gene:|gene-)", "", unquote(name))


def _extent(coding: list[Span], exons: list[Span]) -> Span | None:
    if not coding:
        return None
    start, stop = max(min(coding)[0], exons[0][0]), min(max(stop for _, stop in coding), exons[-1][1])
    return (start, stop) if start < stop else None


def read_annotation(path: Path) -> list[Transcript]:
    """Every transcript with exons, or failing those a CDS, and every non-coding RNA. It needs no `gene` lines."""
    annotation = _Annotation()
    with located(path):
        for feature in read_features(path):
            annotation.add(feature)
        transcripts, lacking = annotation.transcripts()
        if not transcripts:
            raise InputError("it has no exon or CDS with a transcript_id, a Parent or an ID")
    if lacking:
        log.warning(
            "%s: left out %d gene(s) or mRNA(s) with no exon or CDS, such as %r", path, len(lacking), lacking[0]
        )
    if annotation.orphans:
        log.warning("%s: left out %d exon or CDS line(s) that name no transcript or gene", path, annotation.orphans)
    # UCSC and RefSeq repeat an id where a transcript maps to several places.
    taken = set[str]()
    copies = Counter[str]()
    for transcript in transcripts:
        name = transcript.id
        while transcript.id in taken:
            copies[name] += 1
            transcript.id = f"{name}_copy{copies[name] + 1}"
        taken.add(transcript.id)
    return transcripts


def transcript_from_header(header: str, length: int) -> Transcript:
    """A transcript as its own contig, with what Ensembl's, GENCODE's or RefSeq's header says of it."""
    name, _, description = header.strip().replace("\t", " ").partition(" ")
    tags = dict(re.findall(r"(\w+)[:=]([^\s\]]+)", description))
    if len(fields := name.split("|")) > 7:
        biotype = "protein_coding" if any(field.startswith("CDS:") for field in fields) else fields[7]
        name = fields[0]
        tags = {"gene": fields[1], "gene_symbol": fields[5], "biotype": biotype}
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
