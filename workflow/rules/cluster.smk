from stemloop.jobs.deployment import gpu_environment, gpu_request, software_source
from stemloop.errors import InputError

# The Slurm profile keeps its own settings among the default resources, which Snakemake hands on to every job.
PROFILE = {
    name: str(setting.raw).strip("'")
    for name in ("gpu_partition", "torch_build")
    if (setting := (workflow.resource_settings.default_resources or {}).get(name))
}

try:
    GPU_ENVIRONMENT = gpu_environment(PROFILE)
    if workflow.is_main_process:
        DEPLOYMENT = {method.name.lower() for method in workflow.deployment_settings.deployment_method}
        if PROFILE or "conda" in DEPLOYMENT:
            print(f"stemloop: {software_source(DEPLOYMENT)}", file=sys.stderr)
except InputError as error:
    sys.exit(f"stemloop: error: {error}")


def learning_environment(options):
    return f"../../envs/{GPU_ENVIRONMENT if options['device'] == 'gpu' else 'learning'}.yaml"


def gpus(options):
    return gpu_request(options, PROFILE)
