# A model that has seen bpRNA's TR0 alone, as papers compare. First run: python benchmarks/prepare_training.py DATA
fit_loop:
  data: results/training/bprna_tr0.tsv
  valid: results/training/valid_vl0.tsv
  steps: 1000
  max_length: 300

train:
  data: results/training/bprna_tr0.tsv
  valid: results/training/valid_vl0.tsv
  loop_parameters: fit_loop
  steps: 2000
  validate_every: 1000
