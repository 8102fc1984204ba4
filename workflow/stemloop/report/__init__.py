"""Self-contained HTML reports, drawn from the result tables."""
