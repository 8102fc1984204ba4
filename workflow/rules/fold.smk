# The steps, with the files that each reads and writes, are in stemloop/jobs/fold/job.py.
FOLD = PLAN.jobs["fold"]
FOLD_STEPS = FOLD.steps(shard="{shard}")


rule fold:
    input:
        FOLD.results(),


checkpoint fold_split:
    input:
        **PLAN.inputs(FOLD_STEPS["split"]),
    output:
        **with_folders(FOLD_STEPS["split"], "shards"),
    log:
        "results/logs/fold/split.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, mem_per_mb=30, minutes=15, minutes_per_mb=0.05),
    params:
        **params_of(FOLD_STEPS["split"]),
    shell:
        RUN_STEP


rule fold_shard:
    input:
        **PLAN.inputs(FOLD_STEPS["shard"]),
    output:
        **with_folders(FOLD_STEPS["shard"], "folder"),
    log:
        "results/logs/fold/shard-{shard}.log",
    conda:
        learning_environment(FOLD.options.device)
    threads: FOLD.options.threads
    resources:
        **needs(mem_mb=2000 + 500 * FOLD.options.threads, minutes=30, minutes_per_mb=10),
        **gpus(FOLD.options.device),
    params:
        **params_of(FOLD_STEPS["shard"]),
    shell:
        RUN_STEP


rule fold_gather:
    input:
        **with_parts("fold_split", FOLD_STEPS["gather"]),
    output:
        **FOLD_STEPS["gather"].outputs,
    log:
        "results/logs/fold/gather.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.01),
    params:
        **params_of(FOLD_STEPS["gather"]),
    shell:
        RUN_STEP


rule fold_record:
    input:
        **PLAN.inputs(FOLD_STEPS["record"]),
    output:
        **FOLD_STEPS["record"].outputs,
    log:
        "results/logs/fold/record.log",
    localrule: True
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, minutes=5),
    params:
        **params_of(FOLD_STEPS["record"]),
    shell:
        RUN_STEP


if "changes" in FOLD_STEPS:

    rule fold_changes:
        input:
            **PLAN.inputs(FOLD_STEPS["changes"]),
        output:
            **FOLD_STEPS["changes"].outputs,
        log:
            "results/logs/fold/changes.log",
        conda:
            learning_environment(FOLD.options.device)
        threads: FOLD.options.threads
        resources:
            **needs(mem_mb=4000 + 500 * FOLD.options.threads, minutes=240),
            **gpus(FOLD.options.device),
        params:
            **params_of(FOLD_STEPS["changes"]),
        shell:
            RUN_STEP


if "report" in FOLD_STEPS:

    rule fold_report:
        input:
            **PLAN.inputs(FOLD_STEPS["report"]),
        output:
            report=reported(FOLD_STEPS["report"].outputs["report"], "fold"),
        log:
            "results/logs/fold/report.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=2000, mem_per_mb=0.5, minutes=15, minutes_per_mb=0.01),
        params:
            **params_of(FOLD_STEPS["report"]),
        shell:
            RUN_STEP


for kind in dict.fromkeys(FOLD.options.export):
    export = FOLD_STEPS[f"export_{kind}"]

    rule:
        name:
            f"fold_export_{kind}"
        input:
            **PLAN.inputs(export),
        output:
            **(with_folders(export, "exported") if kind in ("bpseq", "svg") else export.outputs),
        log:
            f"results/logs/fold/export-{kind}.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=1000, minutes=15, minutes_per_mb=0.1),
        params:
            **params_of(export),
        shell:
            RUN_STEP
