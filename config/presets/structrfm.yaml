# The whole chain at the papers' scale, for --profile slurm. It plans, and has not been run.
# Replace the files under resources/example with known structures and a labelled table of your own.
curate:
  inputs: https://ftp.ebi.ac.uk/pub/databases/RNAcentral/releases/24.0/sequences/rnacentral_active.fasta.gz
  min_length: 1
  max_length: 512
  max_ambiguous: 1
  split: stream
  shares: [0.95, 0, 0.05]

annotate:
  inputs: curate.train

pretrain:
  data: annotate
  objectives: [masking]
  pairing_input: false
  output_width: 0
  layers: 12
  width: 768
  heads: 12
  convolution: 0
  max_length: 512
  batch: 96
  steps: 1627466
  optimiser: adamw
  learning_rate: 0.0002
  validate_every: 10000
  device: gpu
  processes: 2

train:
  data: resources/example/families.tsv
  embedding: pretrain
  steps: 10000
  device: gpu

fold:
  inputs: resources/example/families.tsv
  model: train
  device: gpu

evaluate:
  references: resources/example/families.tsv
  predictors: [fold, vienna_mfe]

tasks:
  example:
    train: resources/example/terminators.tsv
    encoder: pretrain
    fine_tune: full
    learning_rate: 0.0005
    steps: 5000
    device: gpu
