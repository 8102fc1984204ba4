# The search behind annotate's default weights. First run
# benchmarks/prepare_tvae_training.py and prepare_muses_search.py.
annotate:
  inputs: resources/example/rnas.fasta
  members: [vienna, loop, {source: results/training/tvae/unseen.safetensors, name: tvae}]
  valid:
    - results/training/tvae/valid_families.tsv.gz
    - results/training/tvae/valid_vl0.tsv.gz
