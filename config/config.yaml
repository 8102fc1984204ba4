# Each section that is present runs. As it stands, this file runs the example.
# docs/config.md lists every key with its default.
seed: 0

fold:
  inputs: resources/example/rnas.fasta
  constraints: resources/example/constraints.txt
  samples: 20

# Simulated families. Their structures come from ViennaRNA, so the scores below say nothing about real RNAs.
curate:
  inputs: resources/example/families.tsv
  holdout: resources/example/rnas.fasta

annotate:
  inputs: curate
  valid: curate

# Far too short a run to give a useful model.
train:
  data: curate
  steps: 40
  batch_bases: 600
  validate_every: 10

evaluate:
  references: curate
  predictors: [train, tvae, loop, vienna_mfe]

# Simulated reads: one sample has two-fold GC bias and four-fold hexamer bias, and the other has none.
bias:
  samples: config/samples.tsv
  genome: resources/example/genome.fa
  annotation: resources/example/genes.gtf
