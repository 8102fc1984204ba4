from stemloop.jobs.annotate import files as annotate_files

ANNOTATE_JOB = PLAN.jobs["annotate"]
ANNOTATE = ANNOTATE_JOB.options


wildcard_constraints:
    shard=r"\d+|valid",


rule annotate:
    input:
        annotate_files.STRUCTURES,
        annotate_files.FOLDERS.report,


checkpoint annotate_split:
    input:
        sources=PLAN.files(rna_files(*ANNOTATE.inputs)),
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
        **step("jobs.annotate.steps:split_inputs", inputs=ANNOTATE.inputs, shard_bases=ANNOTATE.shard_bases),
    shell:
        RUN_STEP


rule annotate_validation:
    input:
        sources=PLAN.files(rna_files(*ANNOTATE.valid)),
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
        **step("jobs.annotate.steps:store_validation", valid=ANNOTATE.valid),
    shell:
        RUN_STEP


rule annotate_contrafold:
    input:
        shard=lambda wildcards: annotate_files.shard_file(wildcards.shard),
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
        **step("jobs.annotate.steps:run_member", program="contrafold"),
    shell:
        RUN_STEP


rule annotate_bpfold:
    input:
        shard=lambda wildcards: annotate_files.shard_file(wildcards.shard),
        checkpoints=ANNOTATE.bpfold_checkpoints or [],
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
        **step("jobs.annotate.steps:run_member", program="bpfold"),
    shell:
        RUN_STEP


rule annotate_weights:
    input:
        sources=PLAN.files(rna_files(*ANNOTATE.valid), ANNOTATE_JOB.member_files),
        outside=expand(
            "results/work/annotate/{program}/valid", program=ANNOTATE_JOB.outside_members if ANNOTATE.valid else []
        ),
    output:
        weights="results/work/annotate/weights.pickle",
    log:
        "results/logs/annotate/weights.log",
    conda:
        "../../envs/learning.yaml"
    threads: 4
    resources:
        **needs(mem_mb=6000, mem_per_mb=50, minutes=60, minutes_per_mb=5),
    params:
        **step(
            "jobs.annotate.steps:choose_weights",
            members=ANNOTATE.members,
            gamma=ANNOTATE.gamma,
            valid=ANNOTATE.valid,
        ),
    shell:
        RUN_STEP


rule annotate_shard:
    input:
        sources=PLAN.files(ANNOTATE_JOB.member_files),
        shard=lambda wildcards: annotate_files.shard_file(wildcards.shard),
        weights="results/work/annotate/weights.pickle",
        outside=expand("results/work/annotate/{program}/{{shard}}", program=ANNOTATE_JOB.outside_members),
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
        **step("jobs.annotate.steps:annotate_shard", members=ANNOTATE.members),
    shell:
        RUN_STEP


rule annotate_gather:
    input:
        parts=shard_results("annotate_split", "results/annotate/shards/{shard}.tsv.gz"),
        tallies=shard_results("annotate_split", "results/work/annotate/tallies/{shard}.json"),
        weights="results/work/annotate/weights.pickle",
    output:
        **annotate_files.TABLES.named(),
        structures=annotate_files.STRUCTURES,
        record=annotate_files.FOLDERS.record,
    log:
        "results/logs/annotate/gather.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.05),
    params:
        **step("jobs.annotate.steps:gather_shards", options=ANNOTATE),
    shell:
        RUN_STEP


rule annotate_report:
    input:
        **annotate_files.TABLES.named(),
        record=annotate_files.FOLDERS.record,
    output:
        report=reported(annotate_files.FOLDERS.report, "annotate"),
    log:
        "results/logs/annotate/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.annotate.report:write_report"),
    shell:
        RUN_STEP
