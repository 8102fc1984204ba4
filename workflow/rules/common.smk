import time

from stemloop.errors import InputError
from stemloop.formats.evidence import CONSTRAINT_SUFFIXES, REACTIVITY_SUFFIXES
from stemloop.formats.reader import SUFFIXES
from stemloop.paths import LOOP_MODEL, RUN_RECORD
from stemloop.plan import Plan, default_configfile, step
from stemloop.steps import errors_since

STARTED = time.time()
DEFAULT_CONFIG = default_configfile(config, workflow.overwrite_configfiles)

if DEFAULT_CONFIG:

    configfile: DEFAULT_CONFIG


try:
    PLAN = Plan(config)
except InputError as error:
    raise WorkflowError(f"stemloop: error: {error}") from None


onsuccess:
    for path in rules.all.input:
        if path.endswith(".html"):
            print(f"Report: {Path(path).resolve()}")


onerror:
    print(*errors_since(STARTED), sep="\n", file=sys.stderr)


def shard_results(checkpoint, pattern):
    """An input function that fills `pattern` with the name of each shard that the checkpoint wrote."""

    def listed(wildcards):
        shards = Path(getattr(checkpoints, checkpoint).get().output.shards)
        return expand(pattern, shard=sorted(path.stem for path in shards.glob("[0-9]*")))

    return listed
