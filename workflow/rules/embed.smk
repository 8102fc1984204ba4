# The steps, with the files that each reads and writes, are in stemloop/jobs/embed/job.py.
EMBED = PLAN.jobs["embed"]
EMBED_STEPS = EMBED.steps()


rule embed:
    input:
        EMBED.results(),


rule embed_features:
    input:
        **PLAN.inputs(EMBED_STEPS["features"]),
    output:
        **EMBED_STEPS["features"].outputs,
    log:
        "results/logs/embed/features.log",
    conda:
        learning_environment(EMBED.options.device)
    threads: 4
    resources:
        **needs(mem_mb=6000, mem_per_mb=30, minutes=30, minutes_per_mb=3),
        **gpus(EMBED.options.device),
    params:
        **params_of(EMBED_STEPS["features"]),
    shell:
        RUN_STEP


if "structures" in EMBED_STEPS:

    rule embed_structures:
        input:
            **PLAN.inputs(EMBED_STEPS["structures"]),
        output:
            **EMBED_STEPS["structures"].outputs,
        log:
            "results/logs/embed/structures.log",
        conda:
            learning_environment(EMBED.options.device)
        threads: 4
        resources:
            **needs(mem_mb=8000, mem_per_mb=10, minutes=30, minutes_per_mb=5),
            **gpus(EMBED.options.device),
        params:
            **params_of(EMBED_STEPS["structures"]),
        shell:
            RUN_STEP


rule embed_report:
    input:
        **PLAN.inputs(EMBED_STEPS["report"]),
    output:
        report=reported(EMBED_STEPS["report"].outputs["report"], "embed"),
    log:
        "results/logs/embed/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **params_of(EMBED_STEPS["report"]),
    shell:
        RUN_STEP
