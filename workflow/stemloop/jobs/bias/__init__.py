"""The `bias` job."""
