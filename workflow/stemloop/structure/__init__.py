"""Secondary structures: pair tables, pair probabilities, decoders, ensembles and metrics."""
