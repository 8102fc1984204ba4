import re
import time

from stemloop.errors import InputError
from stemloop.formats.suffixes import CONSTRAINT_SUFFIXES, COORDINATE_SUFFIXES, REACTIVITY_SUFFIXES, SUFFIXES
from stemloop.jobs.bias_plan import BiasPlan
from stemloop.results import BIAS_RESULTS, EVALUATE_TABLES, FOLD_EXPORTS, TASK_TABLES, ZERO_SHOT_TABLES, embed_files
from stemloop.jobs.train_plan import TrainPlan
from stemloop.paths import BUNDLED_MODELS, BUNDLED_NETWORKS, RUN_RECORD
from stemloop.plan import EXAMPLE_CONFIG, Plan, default_configfile, short_digest, is_url, report_step, step
from stemloop.resources import growing, needs, training_minutes
from stemloop.steps import errors_since, stop
from stemloop.config import load_config_file
from stemloop.guard import refuse_to_lose_files

STARTED = time.time()
INDEX = "results/index.html"
DEFAULT_CONFIG = default_configfile(config, workflow.overwrite_configfiles)

if DEFAULT_CONFIG:

    configfile: DEFAULT_CONFIG


try:
    for path in {*workflow.overwrite_configfiles, *workflow.configfiles}:
        load_config_file(Path(path))
    PLAN = Plan(config, is_example=DEFAULT_CONFIG == EXAMPLE_CONFIG)
    BIAS_PLAN = BiasPlan(PLAN.options("bias")) if "bias" in PLAN else None
    TRAIN_PLAN = TrainPlan(PLAN.options("train")) if "train" in PLAN else None
except InputError as error:
    stop(error)


include: "cluster.smk"


report: "../report/workflow.rst"


def guard_files(log=None):
    try:
        refuse_to_lose_files(workflow, PLAN.given)
    except InputError as error:
        stop(error)


onstart:
    guard_files()


if not workflow.modifier.is_main_snakefile():
    # Snakemake ignores a module's handlers.
    workflow._onstart = lambda log, earlier=workflow._onstart: (guard_files(), earlier(log))


onsuccess:
    for path in (*REPORTS, INDEX):
        if Path(path).exists():
            print(f"Report: {Path(path).resolve()}")


onerror:
    print(*errors_since(STARTED), sep="\n", file=sys.stderr)


def reported(page, section, name="Report"):
    """A page that `snakemake --report` lists too."""
    return report(page, caption="../report/caption.rst", category=section, labels={"Page": name})


def shard_results(checkpoint, pattern):
    """An input function that fills `pattern` with the name of each shard that the checkpoint wrote."""

    def listed(wildcards):
        shards = Path(getattr(checkpoints, checkpoint).get().output.shards)
        return expand(pattern, shard=sorted(path.stem for path in shards.glob("[0-9]*")))

    return listed


def sample_name(wildcards):
    """The name as typed of the sample that a job's one wildcard, a folder or a lane, belongs to."""
    return BIAS_PLAN.sample_of[wildcards[0]].name


def declared_strandedness(wildcards):
    return BIAS_PLAN.samples[wildcards.sample].strandedness


def aligner_memory(wildcards, input, attempt):
    """STAR needs about ten bytes for each base of the genome, and HISAT2 three."""
    genome = Path(input.reference, "genome.fa")
    megabases = genome.stat().st_size // 10**6 if genome.exists() else 3200
    return attempt * (2000 + megabases * (12 if BIAS["aligner"] == "star" else 3))


def annotate_shard_file(wildcards):
    name = "valid" if wildcards.shard == "valid" else f"shards/{wildcards.shard}"
    return f"results/work/annotate/{name}.pickle"
