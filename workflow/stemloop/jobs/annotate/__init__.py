"""The `annotate` job."""
