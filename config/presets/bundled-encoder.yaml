# Rebuilds resources/models/encoder.safetensors. First run: python benchmarks/prepare_pretraining.py DATA
pretrain:
  data: [results/training/encoder/families.tsv.gz, results/training/encoder/stretches.tsv.gz]
  valid: results/training/encoder/valid.tsv.gz
  width: 128
  heads: 4
  batch: 256
  steps: 3000
  validate_every: 1000
