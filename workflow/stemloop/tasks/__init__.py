"""Learning from labelled sequences: the problem, the models that compete on it, and their blend."""
