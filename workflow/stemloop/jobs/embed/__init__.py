"""The `embed` job."""
