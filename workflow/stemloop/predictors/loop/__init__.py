"""A conditional log-linear model over the loops of a nested structure."""
