"""Building data sets that do not leak."""
