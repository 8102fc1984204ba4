# The search behind annotate's default weights. First run: python benchmarks/prepare_training.py DATA
annotate:
  inputs: resources/example/rnas.fasta
  valid:
    - results/training/valid_families.tsv
    - results/training/valid_vl0.tsv
    - results/training/valid_pdb.tsv
