from stemloop.jobs.curate import files as curate_files
from stemloop.jobs.curate.options import FilterOptions

CURATE_JOB = PLAN.jobs["curate"]
CURATE = CURATE_JOB.options
CURATE_RESULTS = curate_files.SETS.named() | curate_files.TABLES.named()


rule curate:
    input:
        *CURATE_RESULTS.values(),
        curate_files.FOLDERS.report,


rule curate_download:
    output:
        folder=directory(curate_files.DOWNLOADS / "{name}"),
    log:
        "results/logs/curate/download/{name}.log",
    localrule: True  # a cluster's nodes are often offline
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, minutes=600),
    params:
        **step(
            "datasets.download:download",
            url=lambda wildcards: CURATE_JOB.downloads[wildcards.name].path,
            sha256=lambda wildcards: CURATE_JOB.downloads[wildcards.name].sha256,
        ),
    shell:
        RUN_STEP


if CURATE.split == "stream":

    rule curate_stream:
        input:
            sources=PLAN.files(*CURATE_JOB.sources()),
        output:
            **CURATE_RESULTS,
            record=curate_files.FOLDERS.record,
        log:
            "results/logs/curate/stream.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=2000, minutes=20, minutes_per_mb=0.2),
        params:
            **step("jobs.curate.steps:split_stream", inputs=CURATE_JOB.local_inputs, options=CURATE),
        shell:
            RUN_STEP

else:

    rule curate_filter:
        input:
            sources=PLAN.files(*CURATE_JOB.sources()),
        output:
            pool="results/work/curate/pool.pickle",
        log:
            "results/logs/curate/filter.log",
        conda:
            "../../envs/curate.yaml"
        threads: 8
        resources:
            **needs(mem_mb=4000, mem_per_mb=100, minutes=60, minutes_per_mb=5),
        params:
            **step(
                "jobs.curate.steps:filter_inputs",
                inputs=CURATE_JOB.local_inputs,
                options=part(FilterOptions, CURATE),
            ),
        shell:
            RUN_STEP

    rule curate_split:
        input:
            pool="results/work/curate/pool.pickle",
        output:
            **CURATE_RESULTS,
            record=curate_files.FOLDERS.record,
        log:
            "results/logs/curate/split.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 8
        resources:
            **needs(mem_mb=4000, mem_per_mb=30, minutes=60, minutes_per_mb=3),
        params:
            **step("jobs.curate.steps:split_pool", options=CURATE),
        shell:
            RUN_STEP


rule curate_report:
    input:
        **curate_files.TABLES.named(),
        dropped=curate_files.SETS.dropped,
        record=curate_files.FOLDERS.record,
    output:
        report=reported(curate_files.FOLDERS.report, "curate"),
    log:
        "results/logs/curate/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.curate.report:write_report"),
    shell:
        RUN_STEP
