import re
import time

from stemloop.paths import LOOP_MODEL
from stemloop.runtime.config import load_config_file
from stemloop.runtime.files import INDEX
from stemloop.runtime.guard import refuse_to_lose_files
from stemloop.runtime.options import part
from stemloop.runtime.plan import EXAMPLE_CONFIG, Plan, default_configfile
from stemloop.runtime.resources import growing, needs, training_minutes
from stemloop.runtime.rules import RUN_STEP, StepParams, stopping_on_errors
from stemloop.runtime.sources import Source, encoder_file, model_file, rna_files
from stemloop.runtime.worker import errors_since

STARTED = time.time()
DEFAULT_CONFIG = default_configfile(config, workflow.overwrite_configfiles)

with stopping_on_errors():
    for path in filter(None, [DEFAULT_CONFIG, *workflow.overwrite_configfiles, *workflow.configfiles]):
        load_config_file(Path(path))  # Snakemake's own reading passes over a repeated key

if DEFAULT_CONFIG:

    configfile: DEFAULT_CONFIG


with stopping_on_errors():
    PLAN = Plan(config, is_example=DEFAULT_CONFIG == EXAMPLE_CONFIG)

step = StepParams(workflow)
params_of = step.of


include: "cluster.smk"


report: "../report/workflow.rst"


def guard_files():
    with stopping_on_errors():
        refuse_to_lose_files(workflow, PLAN.given)


onstart:
    guard_files()


if not workflow.modifier.is_main_snakefile():
    # Snakemake ignores a module's handlers.
    workflow._onstart = lambda log, earlier=workflow._onstart: (guard_files(), earlier(log))


onsuccess:
    reports = [f"Report: {Path(path).resolve()}" for path in (*REPORTS, INDEX) if Path(path).exists()]
    print(*PLAN.findings(), *reports, sep="\n", flush=True)


onerror:
    print(*errors_since(STARTED), sep="\n", file=sys.stderr)


def reported(page, section, name="Report"):
    """A page that `snakemake --report` lists too."""
    return report(str(page), caption="../report/caption.rst", category=section, labels={"Page": name})


def with_folders(planned, *names):
    """A step's outputs, of which the named ones are folders."""
    return {name: directory(path) if name in names else path for name, path in planned.outputs.items()}


def shard_results(checkpoint, pattern):
    """An input function that fills `pattern` with the name of each shard that the checkpoint wrote."""

    def listed(wildcards):
        shards = Path(getattr(checkpoints, checkpoint).get().output.shards)
        return expand(pattern, shard=sorted(path.stem for path in shards.glob("[0-9]*")))

    return listed


def with_parts(checkpoint, planned):
    """A step's inputs, with the parts of every shard that the checkpoint wrote."""
    return PLAN.inputs(planned) | {"parts": shard_results(checkpoint, planned.inputs["parts"])}
