# Rebuilds resources/models/geometry.safetensors on one core. Point `data` at the folder that docs/figures.md describes.
fit_geometry:
  data: DATA/tertiary/rna3d_train.npz
