# Each section that is present runs, so delete those that you do not need. As it stands, this file runs the example.
# docs/config.md lists every key with its default. config/training-example.yaml shows the sections that train models.
seed: 0

# Six well-known RNAs. Put your own file here.
fold:
  inputs: resources/example/rnas.fasta
  constraints: resources/example/constraints.txt # these belong to the example's RNAs, so delete them with those
  samples: 20

model3d:
  inputs: resources/example/tar.fasta

# Simulated reads: one sample has two-fold GC bias and four-fold hexamer bias, and the other has none.
bias:
  samples: config/samples.tsv
  genome: resources/example/genome.fa
  annotation: resources/example/genes.gtf
