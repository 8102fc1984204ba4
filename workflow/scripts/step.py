import sys
from pathlib import Path

# A rule's conda environment holds the libraries. The package is the workflow's own: in a checkout it lies beside
# these scripts, and once installed they lie within it.
folders = Path(snakemake.scriptdir).resolve().parents
sys.path.append(str(next((folder for folder in folders if (folder / "stemloop/paths.py").exists()), folders[0])))

from stemloop.runtime.worker import run_step  # noqa: E402

run_step(snakemake)
