"""`consensus`: the structure that related RNAs share, and their alignment."""
