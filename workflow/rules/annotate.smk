ANNOTATE = PLAN.options("annotate")
ANNOTATE_SOURCES = [member["source"] for member in ANNOTATE["members"]]
ANNOTATE_PROGRAMS = [source for source in ANNOTATE_SOURCES if source in ("contrafold", "bpfold")]


wildcard_constraints:
    shard=r"\d+|valid",


rule annotate:
    input:
        "results/annotate/structures.tsv.gz",
        "results/annotate/report.html",


checkpoint annotate_split:
    input:
        PLAN.files(ANNOTATE["inputs"], SUFFIXES),
    output:
        shards=directory("results/work/annotate/shards"),
    log:
        "results/logs/annotate/split.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.1),
    params:
        **step("jobs.annotate:split_inputs", inputs=ANNOTATE["inputs"], shard_bases=ANNOTATE["shard_bases"]),
    script:
        "../scripts/step.py"


rule annotate_validation:
    input:
        PLAN.files(ANNOTATE["valid"], SUFFIXES),
    output:
        shard="results/work/annotate/valid.pickle",
    log:
        "results/logs/annotate/validation.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=30, minutes=10),
    params:
        **step("jobs.annotate:store_validation", valid=ANNOTATE["valid"]),
    script:
        "../scripts/step.py"


rule annotate_contrafold:
    input:
        shard=annotate_shard_file,
    output:
        predictions=temp(directory("results/work/annotate/contrafold/{shard}")),
    log:
        "results/logs/annotate/contrafold/{shard}.log",
    conda:
        "../../envs/contrafold.yaml"
    threads: 1
    resources:
        **needs(mem_mb=8000, minutes=60, minutes_per_mb=60),
    params:
        **step("jobs.annotate:run_member", program="contrafold"),
    script:
        "../scripts/step.py"


rule annotate_bpfold:
    input:
        shard=annotate_shard_file,
        checkpoints=ANNOTATE["bpfold_checkpoints"] or [],
    output:
        predictions=temp(directory("results/work/annotate/bpfold/{shard}")),
    log:
        "results/logs/annotate/bpfold/{shard}.log",
    conda:
        "../../envs/bpfold.yaml"
    threads: 1
    resources:
        **needs(mem_mb=8000, minutes=60, minutes_per_mb=60),
    params:
        **step("jobs.annotate:run_member", program="bpfold"),
    script:
        "../scripts/step.py"


rule annotate_weights:
    input:
        PLAN.files(ANNOTATE["valid"], SUFFIXES),
        PLAN.predictor_files(ANNOTATE_SOURCES),
        outside=expand("results/work/annotate/{program}/valid", program=ANNOTATE_PROGRAMS if ANNOTATE["valid"] else []),
    output:
        weights="results/work/annotate/weights.json",
    log:
        "results/logs/annotate/weights.log",
    conda:
        "../../envs/learning.yaml"
    threads: 4
    resources:
        **needs(mem_mb=6000, mem_per_mb=50, minutes=60, minutes_per_mb=5),
    params:
        **step(
            "jobs.annotate:choose_weights",
            members=ANNOTATE["members"],
            gamma=ANNOTATE["gamma"],
            valid=ANNOTATE["valid"],
        ),
    script:
        "../scripts/step.py"


rule annotate_shard:
    input:
        PLAN.predictor_files(ANNOTATE_SOURCES),
        shard=annotate_shard_file,
        weights="results/work/annotate/weights.json",
        outside=expand("results/work/annotate/{program}/{{shard}}", program=ANNOTATE_PROGRAMS),
    output:
        table="results/annotate/shards/{shard}.tsv.gz",
        tally="results/work/annotate/tallies/{shard}.json",
    log:
        "results/logs/annotate/shard/{shard}.log",
    conda:
        "../../envs/learning.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, mem_per_mb=20, minutes=20, minutes_per_mb=10),
    params:
        **step("jobs.annotate:annotate_shard", members=ANNOTATE["members"]),
    script:
        "../scripts/step.py"


rule annotate_gather:
    input:
        tables=shard_results("annotate_split", "results/annotate/shards/{shard}.tsv.gz"),
        tallies=shard_results("annotate_split", "results/work/annotate/tallies/{shard}.json"),
        weights="results/work/annotate/weights.json",
    output:
        "results/annotate/distributions.tsv",
        "results/annotate/weight_search.tsv",
        structures="results/annotate/structures.tsv.gz",
        record=f"results/annotate/{RUN_RECORD}",
    log:
        "results/logs/annotate/gather.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.05),
    params:
        **step("jobs.annotate:gather_shards", options=ANNOTATE),
    script:
        "../scripts/step.py"


rule annotate_report:
    input:
        tables=expand("results/annotate/{name}.tsv", name=("distributions", "weight_search")),
        record=f"results/annotate/{RUN_RECORD}",
    output:
        report=reported("results/annotate/report.html", "annotate"),
    log:
        "results/logs/annotate/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("annotate"),
    script:
        "../scripts/step.py"
