from stemloop.jobs.scan.limits import SEARCH_SECONDS, minutes_per_mb, shuffle_seconds

# The steps, with the files that each reads and writes, are in stemloop/jobs/scan/job.py.
SCAN = PLAN.jobs["scan"]
SCAN_STEPS = SCAN.steps(shard="{shard}")


rule scan:
    input:
        SCAN.results(),


checkpoint scan_split:
    input:
        **PLAN.inputs(SCAN_STEPS["split"]),
    output:
        **with_folders(SCAN_STEPS["split"], "shards"),
    log:
        "results/logs/scan/split.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.05),
    params:
        **params_of(SCAN_STEPS["split"]),
    shell:
        RUN_STEP


rule scan_search:
    input:
        **PLAN.inputs(SCAN_STEPS["search"]),
    output:
        **SCAN_STEPS["search"].outputs,
    log:
        "results/logs/scan/search-{shard}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: SCAN.options.threads
    resources:
        **needs(
            mem_mb=1000 + 250 * SCAN.options.threads,
            minutes=15,
            minutes_per_mb=minutes_per_mb(SCAN.options, SEARCH_SECONDS),
        ),
    params:
        **params_of(SCAN_STEPS["search"]),
    shell:
        RUN_STEP


rule scan_hits:
    input:
        **with_parts("scan_split", SCAN_STEPS["hits"]),
    output:
        **SCAN_STEPS["hits"].outputs,
    log:
        "results/logs/scan/hits.log",
    conda:
        "../../envs/learning.yaml"
    threads: SCAN.options.threads
    resources:
        **needs(mem_mb=2000 + 500 * SCAN.options.threads, mem_per_mb=5, minutes=30, minutes_per_mb=5),
    params:
        **params_of(SCAN_STEPS["hits"]),
    shell:
        RUN_STEP


if SCAN.options.structured:

    rule scan_shuffle:
        input:
            **PLAN.inputs(SCAN_STEPS["shuffle"]),
        output:
            **SCAN_STEPS["shuffle"].outputs,
        log:
            "results/logs/scan/shuffle-{shard}.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: SCAN.options.threads
        resources:
            **needs(
                mem_mb=1000 + 250 * SCAN.options.threads,
                minutes=15,
                minutes_per_mb=minutes_per_mb(SCAN.options, shuffle_seconds(SCAN.options)),
            ),
        params:
            **params_of(SCAN_STEPS["shuffle"]),
        shell:
            RUN_STEP

    rule scan_stretches:
        input:
            **with_parts("scan_split", SCAN_STEPS["stretches"]),
        output:
            **SCAN_STEPS["stretches"].outputs,
        log:
            "results/logs/scan/stretches.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: SCAN.options.threads
        resources:
            **needs(mem_mb=1000 + 250 * SCAN.options.threads, mem_per_mb=1, minutes=15, minutes_per_mb=0.1),
        params:
            **params_of(SCAN_STEPS["stretches"]),
        shell:
            RUN_STEP


rule scan_record:
    input:
        **PLAN.inputs(SCAN_STEPS["record"]),
    output:
        **SCAN_STEPS["record"].outputs,
    log:
        "results/logs/scan/record.log",
    localrule: True
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, minutes=5),
    params:
        **params_of(SCAN_STEPS["record"]),
    shell:
        RUN_STEP


if "report" in SCAN_STEPS:

    rule scan_report:
        input:
            **PLAN.inputs(SCAN_STEPS["report"]),
        output:
            report=reported(SCAN_STEPS["report"].outputs["report"], "scan"),
        log:
            "results/logs/scan/report.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.02),
        params:
            **params_of(SCAN_STEPS["report"]),
        shell:
            RUN_STEP
