"""The `fold` job."""
