"""The tables and annotations that `scan` writes."""

from collections.abc import Iterable, Sequence

from stemloop.formats.gff3 import Annotation, write_gff3
from stemloop.formats.tables import write_result_rows
from stemloop.jobs.scan.files import HitFiles, StretchFiles
from stemloop.jobs.scan.results import FamilyHit, ScannedSequence, ScoredWindow, Stretch


def _hit_annotation(number: int, hit: FamilyHit) -> Annotation:
    attributes = {"ID": f"hit{number}", "Name": hit.name, "Note": hit.description, "accession": hit.accession}
    details = {"bits": str(hit.score), "coverage": str(hit.coverage), "also_matches": hit.also_matches}
    return Annotation(hit.id, "nucleotide_match", hit.start, hit.end, hit.evalue, hit.strand, {**attributes, **details})


def _stretch_annotation(number: int, stretch: Stretch) -> Annotation:
    attributes = {"ID": f"stretch{number}", "z": str(stretch.z), "q": str(stretch.q), "windows": str(stretch.windows)}
    kind = "RNA_sequence_secondary_structure"
    return Annotation(stretch.id, kind, stretch.start, stretch.end, stretch.p, stretch.strand, attributes)


def _lengths(sequences: Sequence[ScannedSequence]) -> dict[str, int]:
    return {sequence.id: sequence.length for sequence in sequences}


def write_hits(files: HitFiles, hits: Sequence[FamilyHit], sequences: Sequence[ScannedSequence]) -> None:
    write_result_rows(files.sequences, ScannedSequence._fields, sequences)
    write_result_rows(files.hits, FamilyHit._fields, hits)
    write_gff3(files.hits_gff3, [_hit_annotation(*each) for each in enumerate(hits, 1)], _lengths(sequences))


def write_stretches(
    files: StretchFiles,
    windows: Iterable[ScoredWindow],
    stretches: Sequence[Stretch],
    sequences: Sequence[ScannedSequence],
) -> None:
    write_result_rows(files.windows, ScoredWindow._fields, windows)
    write_result_rows(files.stretches, Stretch._fields, stretches)
    annotations = [_stretch_annotation(*each) for each in enumerate(stretches, 1)]
    write_gff3(files.stretches_gff3, annotations, _lengths(sequences))
