"""Whole jobs, from input files to result files. The rules and the command both call these."""
