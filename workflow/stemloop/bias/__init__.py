"""Where RNA-seq coverage is biased, by how much, and why."""
