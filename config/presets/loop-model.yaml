# Rebuilds resources/models/loop.safetensors. First run: python benchmarks/prepare_training.py DATA
fit_loop:
  data:
    - results/training/rfam_seed.tsv
    - results/training/bprna_tr0.tsv
    - results/training/rivas_trainseta.tsv
    - results/training/archiveii.tsv
  shares: [0.5, 0.15, 0.21, 0.14]
  valid:
    - results/training/valid_families.tsv
    - results/training/valid_vl0.tsv
    - results/training/valid_pdb.tsv
  probing: results/training/probing.tsv
  dms: results/training/dms.tsv
  steps: 3000
  max_length: 300
  min_paired: 0.35
