# A second example: sections that hand their results to one another, from curation to a trained model and its scores.
# Run it with: stemloop run --configfile config/training-example.yaml
# Its trainings are far too short to teach anything, so never fold real RNAs with the models that it makes.
seed: 0

# Simulated families. Their structures come from ViennaRNA, so the scores below say nothing about real RNAs.
curate:
  inputs: resources/example/families.tsv
  holdout: resources/example/rnas.fasta

annotate:
  inputs: curate
  valid: curate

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
  model: train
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
    encoder: pretrain
