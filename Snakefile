import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.0")
sys.path.insert(0, str(Path(workflow.current_basedir.get_path_or_uri(secret_free=True), "workflow")))


include: "workflow/rules/common.smk"


if "fit_loop" in PLAN:

    include: "workflow/rules/fit_loop.smk"


if "fold" in PLAN:

    include: "workflow/rules/fold.smk"


if "bias" in PLAN:

    include: "workflow/rules/bias_reads.smk"
    include: "workflow/rules/bias.smk"


rule all:
    default_target: True
    input:
        [getattr(rules, section).input for section in PLAN.sections],
