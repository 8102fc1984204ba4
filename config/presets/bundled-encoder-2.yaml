# The second stage of resources/models/encoder.safetensors, after bundled-encoder.yaml. Large families count four times.
# First run: cp results/pretrain/encoder.safetensors results/training/encoder/first.safetensors
pretrain:
  start_from: results/training/encoder/first.safetensors
  data:
    - results/training/encoder/families.tsv.gz
    - results/training/encoder/large_families.tsv.gz
    - results/training/encoder/large_families.tsv.gz
    - results/training/encoder/large_families.tsv.gz
    - results/training/encoder/large_families.tsv.gz
  valid: results/training/encoder/valid.tsv.gz
  simulated_share: 0.25
  batch: 64
  steps: 500
  learning_rate: 0.004
