CURATE = PLAN.options("curate")
CURATE_DOWNLOADS = {short_digest(entry["path"]): entry for entry in CURATE["inputs"] if is_url(entry["path"])}
CURATE_SOURCES = [
    {"path": f"results/downloads/{short_digest(e['path'])}" if is_url(e["path"]) else e["path"], "style": e["style"]}
    for e in CURATE["inputs"]
]
CURATE_FILES = [
    *expand("results/downloads/{name}", name=CURATE_DOWNLOADS),
    *PLAN.files([entry["path"] for entry in CURATE["inputs"]] + CURATE["holdout"], SUFFIXES),
]
CURATE_TABLES = ("steps", "lengths", "families", "neighbours")
CURATE_RESULTS = [
    *expand("results/curate/{name}.tsv.gz", name=("train", "valid", "test", "dropped")),
    *expand("results/curate/{name}.tsv", name=CURATE_TABLES),
]


rule curate:
    input:
        CURATE_RESULTS,
        "results/curate/report.html",


rule curate_download:
    output:
        folder=directory("results/downloads/{name}"),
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
            url=lambda wildcards: CURATE_DOWNLOADS[wildcards.name]["path"],
            sha256=lambda wildcards: CURATE_DOWNLOADS[wildcards.name]["sha256"],
        ),
    script:
        "../scripts/step.py"


if CURATE["split"] == "stream":

    rule curate_stream:
        input:
            CURATE_FILES,
        output:
            CURATE_RESULTS,
            record=f"results/curate/{RUN_RECORD}",
        log:
            "results/logs/curate/stream.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=2000, minutes=20, minutes_per_mb=0.2),
        params:
            **step("jobs.curate:split_stream", sources=CURATE_SOURCES, options=CURATE),
        script:
            "../scripts/step.py"

else:

    rule curate_filter:
        input:
            CURATE_FILES,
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
                "jobs.curate:filter_inputs",
                sources=CURATE_SOURCES,
                options=PLAN.options("curate", without=("inputs", "sample", "split", "shares", "seed")),
            ),
        script:
            "../scripts/step.py"

    rule curate_split:
        input:
            pool="results/work/curate/pool.pickle",
        output:
            CURATE_RESULTS,
            record=f"results/curate/{RUN_RECORD}",
        log:
            "results/logs/curate/split.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 8
        resources:
            **needs(mem_mb=4000, mem_per_mb=30, minutes=60, minutes_per_mb=3),
        params:
            **step("jobs.curate:split_pool", options=CURATE),
        script:
            "../scripts/step.py"


rule curate_report:
    input:
        tables=expand("results/curate/{name}.tsv", name=CURATE_TABLES),
        record=f"results/curate/{RUN_RECORD}",
    output:
        report=reported("results/curate/report.html", "curate"),
    log:
        "results/logs/curate/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("curate"),
    script:
        "../scripts/step.py"
