from stemloop.runtime.deployment import gpu_environment, gpu_request, software_source

# The Slurm profile keeps its own settings among the default resources, which Snakemake hands on to every job.
PROFILE = {
    name: str(setting.raw).strip("'")
    for name in ("gpu_partition", "torch_build")
    if (setting := (workflow.resource_settings.default_resources or {}).get(name))
}

with stopping_on_errors():
    GPU_ENVIRONMENT = gpu_environment(PROFILE)
    if workflow.is_main_process:
        DEPLOYMENT = {method.name.lower() for method in workflow.deployment_settings.deployment_method}
        if PROFILE or "conda" in DEPLOYMENT:
            print(f"stemloop: {software_source(DEPLOYMENT)}", file=sys.stderr)


def learning_environment(device):
    return f"../../envs/{GPU_ENVIRONMENT if device == 'gpu' else 'learning'}.yaml"


def gpus(device, processes=1):
    return gpu_request(device, processes, PROFILE)
