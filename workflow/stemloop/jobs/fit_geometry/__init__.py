"""The `fit_geometry` job."""
