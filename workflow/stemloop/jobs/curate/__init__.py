"""The `curate` job."""
