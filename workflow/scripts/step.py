import sys
from pathlib import Path

# A rule's conda environment holds the libraries; the package itself comes from the workflow.
sys.path.append(str(Path(snakemake.scriptdir).parent))

from stemloop.steps import run_step

run_step(snakemake)
