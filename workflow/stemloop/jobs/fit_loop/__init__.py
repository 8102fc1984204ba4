"""The `fit_loop` job."""
