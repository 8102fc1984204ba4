"""Pre-training a language model, and what it knows without further training."""
