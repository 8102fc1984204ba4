"""Three-dimensional models: predicted geometry, coordinates from it, and comparison with solved structures."""
