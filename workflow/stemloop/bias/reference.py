"""The reference, in the forms that the aligners, RSeQC and our own steps read.

Transcripts given alone become a genome in which each is its own contig, so later steps see one kind of reference.
"""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from stemloop.formats.annotation import Span, Transcript, read_annotation, transcript_from_header
from stemloop.formats.reference import read_reference, reverse_complement
from stemloop.runtime.errors import InputError, nearest

log = logging.getLogger(__name__)


def _normalised_contig(contig: str) -> str:
    return re.sub("^mt$", "m", contig.lower().removeprefix("chr"))


def check_contig_names(names: Collection[str], known: Collection[str], whose: str, of_known: str) -> None:
    """Refuse names that differ from the known ones only in style, or that have nothing in common with them."""
    missing = [name for name in names if name not in known]
    by_plain = {_normalised_contig(name): name for name in known}
    pairs = [(name, by_plain[_normalised_contig(name)]) for name in missing if _normalised_contig(name) in by_plain]
    if pairs or len(missing) == len(names):
        theirs, ours = pairs[0] if pairs else (next(iter(names), ""), next(iter(known)))
        raise InputError(f"chromosome names differ: {whose} has {theirs!r} where {of_known} has {ours!r}")


def _from_genome(genome: Path, annotation: Path) -> Iterator[tuple[str, str, list[Transcript]]]:
    by_contig = defaultdict(list)
    for transcript in read_annotation(annotation):
        by_contig[transcript.contig].append(transcript)
    contigs = []
    overhanging = []
    placed = 0
    for name, _, sequence in read_reference(genome):
        contigs.append(name)
        here = by_contig.get(name, [])
        overhanging += [transcript.id for transcript in here if transcript.exons[-1][1] > len(sequence)]
        placed += len(here)
        yield name, sequence, [transcript for transcript in here if transcript.exons[-1][1] <= len(sequence)]
    check_contig_names(by_contig, dict.fromkeys(contigs), str(annotation), str(genome))
    if len(overhanging) > placed / 10:
        raise InputError(f"{annotation}: {len(overhanging):,} transcripts pass the end of a chromosome of {genome}")
    if left_out := sum(map(len, by_contig.values())) - placed + len(overhanging):
        log.warning("%s: left out %d transcript(s) that lie outside the sequences of %s", annotation, left_out, genome)


def _from_transcripts(transcripts: Path) -> Iterator[tuple[str, str, list[Transcript]]]:
    for name, header, sequence in read_reference(transcripts):
        transcript = transcript_from_header(header, len(sequence))
        transcript.contig = name
        yield name, sequence, [transcript]


def _thick_part(transcript: Transcript, coding_of_gene: dict[str, Span]) -> Span:
    """What RSeQC counts as CDS. It counts all else as UTR, so a non-coding RNA too."""
    start, stop = transcript.exons[0][0], transcript.exons[-1][1]
    if transcript.coding:
        return transcript.coding
    if not coding_of_gene and transcript.biotype in ("protein_coding", ""):
        return start, stop  # the annotation has no CDS lines at all
    # RSeQC drops a read that lies in both a 5' and a 3' UTR, so a non-coding isoform changes sides at its gene's CDS.
    middle = sum(coding_of_gene.get(transcript.gene, (stop, stop))) // 2
    return (min(max(middle, start), stop),) * 2


def _bed12(transcript: Transcript, thick: Span) -> str:
    start, stop = transcript.exons[0][0], transcript.exons[-1][1]
    sizes = "".join(f"{b - a}," for a, b in transcript.exons)
    offsets = "".join(f"{a - start}," for a, _ in transcript.exons)
    cells = (start, stop, transcript.id, 0, transcript.strand, *thick, 0, len(transcript.exons), sizes, offsets)
    return "\t".join([transcript.contig, *map(str, cells)]) + "\n"


def prepare_reference(
    reference: Path, genome: Path | None = None, annotation: Path | None = None, transcripts: Path | None = None
) -> None:
    reference.mkdir(parents=True)
    contigs = _from_genome(genome, annotation) if genome and annotation else _from_transcripts(transcripts or Path())
    models: list[Transcript] = []
    size = {"contigs": 0, "bases": 0}
    with (reference / "genome.fa").open("w") as whole, (reference / "transcripts.fa").open("w") as spliced:
        for name, sequence, on_contig in contigs:
            whole.write(f">{name}\n")
            whole.writelines(sequence[start : start + 1000] + "\n" for start in range(0, len(sequence), 1000))
            size = {"contigs": size["contigs"] + 1, "bases": size["bases"] + len(sequence)}
            models += on_contig
            for transcript in on_contig:
                joined = "".join(sequence[start:stop] for start, stop in transcript.exons)
                spliced.write(
                    f">{transcript.id}\n{joined if transcript.strand == '+' else reverse_complement(joined)}\n"
                )
    (reference / "size.json").write_text(json.dumps(size))
    (reference / "models.json").write_text(json.dumps([vars(transcript) for transcript in models]))
    coding_of_gene = {model.gene: model.coding for model in models if model.coding}
    if annotation and not coding_of_gene:
        log.info("%s has no CDS lines, so RSeQC cannot tell the UTRs of an mRNA from its coding part", annotation)
    (reference / "genes.bed").write_text("".join(_bed12(model, _thick_part(model, coding_of_gene)) for model in models))
    with (reference / "genes.gtf").open("w") as gtf:
        for number, t in enumerate(models):
            tags = f'gene_id "g{number}"; transcript_id "t{number}";'  # STAR needs only the junctions
            gtf.writelines(f"{t.contig}\t.\texon\t{a + 1}\t{b}\t.\t{t.strand}\t.\t{tags}\n" for a, b in t.exons)
    # HISAT2 wants the exonic base on each side of an intron, counted from 0.
    sites = {(t.contig, left[1] - 1, right[0], t.strand) for t in models for left, right in pairwise(t.exons)}
    (reference / "splice_sites.txt").write_text("".join("\t".join(map(str, site)) + "\n" for site in sorted(sites)))


def load_models(reference: Path) -> list[Transcript]:
    return [Transcript(**fields) for fields in json.loads((reference / "models.json").read_text())]


def load_sequences(reference: Path, first: int = 0, step: int = 1) -> list[str]:
    """The transcripts' sequences, in the order of their models; or every `step`-th from the `first`."""
    with (reference / "transcripts.fa").open() as lines:
        return [line.rstrip() for line in islice(lines, 2 * first + 1, None, 2 * step)]


def find_targets(models: Sequence[Transcript], names: Sequence[str]) -> list[list[int]]:
    """For each name, the transcript that it names, or all of its gene's. Case and an id's version may differ."""
    spellings: list[dict[str, list[int]]] = [defaultdict(list) for _ in range(4)]
    for number, model in enumerate(models):
        spellings[0][model.id].append(number)
        for name in {model.gene, model.gene_name}:
            spellings[1][name].append(number)
            spellings[2][name.casefold()].append(number)
        for name in {re.sub(r"\.\d+$", "", model.id), re.sub(r"\.\d+$", "", model.gene), model.id}:
            spellings[3][name.casefold()].append(number)
    found = []
    for name in names:
        keys = (name, name, name.casefold(), name.casefold())
        numbers = next((known[key] for known, key in zip(spellings, keys, strict=True) if key in known), None)
        if numbers is None:
            hint = nearest(name, [*spellings[0], *spellings[1]])
            raise InputError(f"bias.targets: the reference has no gene or transcript {name!r}{hint}")
        found.append(numbers)
    return found
