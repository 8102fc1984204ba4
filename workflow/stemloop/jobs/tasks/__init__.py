"""The `tasks` job."""
