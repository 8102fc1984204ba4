# The first stage of resources/models/encoder.safetensors. First run: python benchmarks/prepare_pretraining.py DATA
pretrain:
  data: [results/training/encoder/families.tsv.gz, results/training/encoder/stretches.tsv.gz]
  valid: results/training/encoder/valid.tsv.gz
  width: 128
  heads: 4
  batch: 64
  steps: 1500
  validate_every: 300
