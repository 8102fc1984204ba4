"""TVAE as a predictor: its evidence, its file, and its training."""
