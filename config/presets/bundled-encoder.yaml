# Rebuilds resources/models/encoder.safetensors on one core. First run: python benchmarks/prepare_pretraining.py DATA
annotate:
  inputs: results/training/encoder/unknown.tsv.gz
  members: [loop]
  gamma: 1

pretrain:
  data: [results/training/encoder/known.tsv.gz, annotate]
  steps: 3000
  validate_every: 1000
