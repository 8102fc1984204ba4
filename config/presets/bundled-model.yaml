# Trains the network of resources/models/tvae.safetensors; docs/model-card.md says how it gets its library.
# First run: python benchmarks/prepare_tvae_training.py DATA
train:
  data:
    - results/training/tvae/rfam_seed.tsv.gz
    - results/training/tvae/bprna_tr0.tsv.gz
    - results/training/tvae/archiveii.tsv.gz
    - results/training/tvae/rivas_trainseta.tsv.gz
    - results/training/tvae/crw_large_train.tsv.gz
    - results/training/tvae/pdb.tsv.gz
    - results/training/tvae/pseudobase.tsv.gz
  weights: [0.6, 1, 2, 0.7, 1, 6, 6]
  valid:
    - results/training/tvae/valid_vl0.tsv.gz
    - results/training/tvae/valid_families.tsv.gz
    - results/training/tvae/valid_archiveii.tsv.gz
    - results/training/tvae/valid_pdb.tsv.gz
    - results/training/tvae/valid_knots.tsv.gz
  profile_data: results/training/tvae/profiles_only.tsv.gz
  encoder_layers: 3
  width: 48
  pair_width: 24
  heads: 2
  decoder_layers: 1
  decoder_width: 24
  dropout: 0.2
  steps: 18000
  validate_every: 3000
