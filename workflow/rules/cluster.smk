def learning_environment(options):
    return f"../../envs/{'gpu' if options['device'] == 'gpu' else 'learning'}.yaml"


def gpus(options):
    """The GPUs that a section asks for, and the profile's partition for them."""
    if options["device"] == "cpu":
        return {}
    partition = (workflow.resource_settings.default_resources or {}).get("gpu_partition")
    return {"gpu": options.get("processes", 1)} | (
        {"slurm_partition": str(partition.raw).strip("'")} if partition else {}
    )
