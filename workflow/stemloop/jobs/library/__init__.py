"""The `library` job."""
