import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.0")
sys.path.insert(0, str(Path(workflow.current_basedir.get_path_or_uri(secret_free=True), "workflow")))


include: "workflow/rules/common.smk"


with stopping_on_errors():
    for section in PLAN.sections:

        include: f"workflow/rules/{section}.smk"


include: "workflow/rules/index.smk"


rule all:
    default_target: True
    input:
        RESULTS,
        INDEX,
