# Rebuilds resources/models/geometry.safetensors on one core. First run, with the folder that docs/benchmarks.md describes:
#   python benchmarks/held_out_model.py DATA results/held.safetensors
#   python benchmarks/prepare_geometry.py DATA
# The second also writes results/geometry/templates.safetensors, which is resources/models/templates.safetensors.
# Afterwards, benchmarks/model3d_calibration.py prints the weights of the expected TM-score for the new network.
fit_geometry:
  data: results/geometry/train.npz
  valid: results/geometry/valid.npz
  fold_model: results/held.safetensors
  encoder: none
  steps: 2000
  weight_decay: 0.25
