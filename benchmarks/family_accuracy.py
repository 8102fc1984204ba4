"""Families within longer RNAs, through `stemloop fold` and `stemloop scan`."""

import tempfile
from pathlib import Path

import numpy as np

import stemloop
from common import STEMLOOP, held_out_parser, measure, read_table
from stemloop.families.shuffles import dinucleotide_shuffle
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.tables import read_result_rows
from stemloop.formats.text import read_lines

FLANK = 100
GUIDE_SCAFFOLD = "GUUUUAGAGCUAGAAAUAGCAAGUUAAAAUAAGGCUAGUCCGUUAUCAACUUGAAAAAGUGGCACCGAGUCGGUGCUUUU"
REPEAT_STEM = {(21 + k, 48 - k) for k in range(5)} | {(28 + k, 39 - k) for k in range(4)}
MODEL_OF_GENE = {"tRNA": ("tRNA",), "rRNA": ("SSU_rRNA", "LSU_rRNA", "5_8S_rRNA", "5S_rRNA")}


def random_bases(length, rng):
    return "".join(rng.choice(list("ACGU"), length))


def pairs_of(partners, shift=0):
    return {(i + shift, int(j) + shift) for i, j in enumerate(partners) if j > i}


def run(command, sequences, table, *options):
    """The rows of a table that the command writes for the sequences, and its seconds and peak MB."""
    (scratch / "in.fa").write_text("".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()))
    cost = measure(*STEMLOOP, command, scratch / "in.fa", "--out", scratch / command, *options)
    return list(read_result_rows(scratch / command / table)), cost


def fold(sequences, *options):
    rows, _ = run("fold", dict(enumerate(sequences)), "structures.tsv", "--samples", 0, "--no-report", *options)
    return [pairs_of(parse_structure(row["structure"])) for row in rows]


def flanked_f1(name, style, flank):
    """A predicted pair counts if either of its bases lies in the RNA, so pairs with a flank are false."""
    rng, known, scores = np.random.default_rng(0), stemloop.read(folder / f"{name}.tsv.gz"), []
    sequences = [random_bases(flank, rng) + rna.sequence + random_bases(flank, rng) for rna in known]
    for rna, pairs in zip(known, fold(sequences, "--model", arguments.model, "--style", style), strict=True):
        own = {pair for pair in pairs if any(flank <= end < flank + len(rna.sequence) for end in pair)}
        true = pairs_of(rna.structure, flank)
        scores.append(2 * len(own & true) / (len(own) + len(true)) if own or true else 1)
    return np.mean(scores)


def flanks():
    for name, style in (("bprna_ts0", "core"), ("archiveii_test", "complete")):
        print(name, f"bare {flanked_f1(name, style, 0):.3f}, between flanks {flanked_f1(name, style, FLANK):.3f}")
    print("ssu_test", f"{flanked_f1('ssu_test', 'complete', 0):.3f}")


def credited():
    unseen = stemloop.read(folder / "bprna_new.tsv.gz")
    fold([rna.sequence for rna in unseen], "--model", arguments.model)
    rows = read_table(scratch / "fold/families.tsv", "id", "name")
    print(f"bpRNA-new credited to a family: {len({row['id'] for row in rows}) / len(unseen):.1%}")


def guides():
    rng = np.random.default_rng(0)
    sequences = [random_bases(20, rng) + GUIDE_SCAFFOLD for _ in range(30)]
    for method in ("tvae", "loop"):
        lost = sum(len(pairs & REPEAT_STEM) < 6 for pairs in fold(sequences, "--method", method))
        print(f"Cas9 guides that lose their repeat stem, {method}: {lost} of 30")


def covers(hit, start, end):
    return min(int(hit["end"]), end) - max(int(hit["start"]), start) + 1 >= (end - start + 1) / 2


def viruses():
    genomes = {rna.id: rna.sequence for rna in stemloop.read(folder / "viral_genomes.tsv.gz")}
    elements = read_table(folder / "viral_elements.tsv.gz", "genome", "accession", "start", "end", "structure")
    hits, _ = run("scan", genomes, "hits.tsv")
    folded = dict(zip(genomes, fold(genomes.values()), strict=True))
    named, beside, recalled, total = 0, 0, [], []
    for element in elements:
        start, end = int(element["start"]), int(element["end"])
        here = [
            hit for hit in hits if (hit["id"], hit["strand"]) == (element["genome"], "+") and covers(hit, start, end)
        ]
        is_named = any(hit["accession"] == element["accession"] for hit in here)
        named += is_named
        beside += not is_named and any(element["accession"] in hit["also_matches"] for hit in here)
        true = pairs_of(parse_structure(element["structure"]), start - 1)
        recalled.append(len(true & folded[element["genome"]]))
        total.append(len(true))
        print(element["accession"], is_named, recalled[-1], total[-1], sep="\t")
    print(f"Viral elements: {named} of {len(elements)} found, and {beside} more under also_matches; {len(hits)} hits")
    print(f"Their pairs recalled: {sum(recalled) / sum(total):.3f}")


def arabidopsis():
    source = arguments.data / "rnaseq/arabidopsis"
    hits, _ = run(
        "scan", {rna.id.split()[0]: rna.sequence for rna in stemloop.read(source / "genome.fa.gz")}, "hits.tsv"
    )
    for line in read_lines(source / "genes.gff3.gz"):
        contig, _, kind, start, end, _, strand, *_ = [*line.split("\t"), *[""] * 7]
        if kind == "rRNA" or (kind == "tRNA" and int(end) - int(start) < 100):
            here = [hit for hit in hits if hit["id"] == contig and covers(hit, int(start), int(end))]
            print(
                contig,
                kind,
                start,
                strand,
                *(hit["name"] + hit["strand"] for hit in here if hit["name"].startswith(MODEL_OF_GENE[kind])),
                sep="\t",
            )
    print(f"{len(hits)} hits in all")


def human(bases):
    (chromosome,) = stemloop.read(arguments.data / "rnaseq/airway/genome.fa.gz")
    return chromosome.sequence.replace("N", "")[-bases:]


def shuffled():
    plant = "".join(rna.sequence for rna in stemloop.read(arguments.data / "rnaseq/arabidopsis/genome.fa.gz"))
    for name, sequence in (("human", human(1_000_000)), ("Arabidopsis", (2 * plant)[:1_000_000])):
        rng = np.random.default_rng(0)
        # In blocks, so that the composition varies along it as a genome's does.
        blocks = [dinucleotide_shuffle(encode(sequence[k : k + 1000]), rng) for k in range(0, len(sequence), 1000)]
        hits, _ = run("scan", {name: "".join(np.array(list("ACGUN"))[np.concatenate(blocks)])}, "hits.tsv")
        print(f"Hits in 1 Mb of shuffled {name} genome: {len(hits)}")


def genome():
    hits, (seconds, megabytes) = run("scan", {"human": human(5_000_000)}, "hits.tsv", "--threads", 2)
    print(f"5 Mb of human genome, both strands, two cores: {seconds:.0f} s, {megabytes:.0f} MB, {len(hits)} hits")


PARTS = {part.__name__: part for part in (flanks, credited, guides, viruses, arabidopsis, shuffled, genome)}
parser = held_out_parser(__doc__)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
arguments = parser.parse_args()
folder = arguments.data / "structure"
with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    for part in arguments.parts:
        PARTS[part]()
