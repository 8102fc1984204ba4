"""The `scan` job."""
