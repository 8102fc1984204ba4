#!/usr/bin/env bash
# Makes the example's reference and reads anew, in the folder given.
set -euo pipefail
scratch=$(mktemp -d)
stemloop simulate --out "$scratch/biased" --seed 1 --genes 4 --gc 2 --hexamer 4 --read-length 75
stemloop simulate --out "$scratch/even" --seed 2 --transcripts "$scratch/biased/transcripts.fa" --read-length 75 \
    --no-paired --strandedness unstranded
cp "$scratch"/biased/{genome.fa,genes.gtf} "$1"
cp "$scratch/biased/reads_R1.fastq.gz" "$1/biased_R1.fastq.gz"
cp "$scratch/biased/reads_R2.fastq.gz" "$1/biased_R2.fastq.gz"
cp "$scratch/even/reads_R1.fastq.gz" "$1/even.fastq.gz"
rm -r "$scratch"
