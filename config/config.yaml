# Each section that is present runs, so delete those that you do not need. As it stands, this file runs the example.
# docs/config.md lists every key with its default.
seed: 0

# Simulated families. Their structures come from ViennaRNA, so the scores below say nothing about real RNAs.
curate:
  inputs: resources/example/families.tsv
  holdout: resources/example/rnas.fasta

annotate:
  inputs: curate
  valid: curate

# This run and the next are far too short to teach anything.
pretrain:
  data: annotate
  steps: 20
  batch: 8
  validate_every: 5

train:
  data: curate
  start_from: bundled
  embedding: pretrain
  steps: 20
  batch_bases: 600
  validate_every: 5

fold:
  inputs: resources/example/rnas.fasta
  constraints: resources/example/constraints.txt
  samples: 20

evaluate:
  references: curate
  predictors: [train, tvae, loop, vienna_mfe]

embed:
  inputs: curate.test
  valid: curate

# Simulated terminators against their shuffles.
tasks:
  terminators:
    kind: sequence
    train: resources/example/terminators.tsv

model3d:
  inputs: resources/example/tar.fasta

# Simulated reads: one sample has two-fold GC bias and four-fold hexamer bias, and the other has none.
bias:
  samples: config/samples.tsv
  genome: resources/example/genome.fa
  annotation: resources/example/genes.gtf
