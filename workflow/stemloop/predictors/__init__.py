"""Methods that turn a sequence into pair probabilities."""
