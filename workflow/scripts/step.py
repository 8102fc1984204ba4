"""Runs one rule's step. Usage: python step.py THREADS LOG, with the step's arguments as JSON on standard input."""

import sys
from pathlib import Path

# A rule's conda environment holds the libraries. The package is the workflow's own: in a checkout it lies beside
# these scripts, and once installed they lie within it.
folders = Path(__file__).resolve().parents
home = next(folder for folder in folders if (folder / "stemloop/paths.py").exists())
sys.path.insert(0 if home == folders[1] else len(sys.path), str(home))

from stemloop.runtime.worker import run_step  # noqa: E402

run_step(int(sys.argv[1]), sys.argv[2], sys.stdin.read())
