"""Profiles of RNA families, and the pairs that they suggest for a new RNA."""
