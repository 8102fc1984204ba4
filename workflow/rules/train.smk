from stemloop.jobs.train import files as train_files

TRAIN_JOB = PLAN.jobs["train"]
TRAIN = TRAIN_JOB.options


wildcard_constraints:
    variant="|".join(map(re.escape, TRAIN_JOB.variants)),


rule train:
    input:
        train_files.model_path(train_files.MAIN),
        train_files.FOLDERS.report,


rule train_examples:
    input:
        sources=PLAN.files(rna_files(*TRAIN.data, *TRAIN.valid, *TRAIN.profile_data), TRAIN_JOB.starting_model()),
    output:
        prepared="results/work/train/examples/{examples}.pickle",
    log:
        "results/logs/train/examples/{examples}.log",
    conda:
        "../../envs/learning.yaml"
    threads: 6
    resources:
        **needs(mem_mb=6000, mem_per_mb=500, minutes=30, minutes_per_mb=5),
    params:
        **step(
            "jobs.train.examples:prepare_examples",
            options=lambda wildcards: TRAIN_JOB.example_sets[wildcards.examples],
        ),
    shell:
        RUN_STEP


rule train_fit:
    input:
        sources=lambda wildcards: PLAN.files(
            encoder_file(TRAIN_JOB.variants[wildcards.variant].embedding), TRAIN_JOB.starting_model()
        ),
        teacher=lambda wildcards: (
            train_files.model_path(train_files.MAIN) if wildcards.variant == train_files.STUDENT else []
        ),
        prepared=lambda wildcards: TRAIN_JOB.prepared(wildcards.variant),
    output:
        fitted="results/work/train/fitted/{variant}.pickle",
    log:
        "results/logs/train/fit/{variant}.log",
    conda:
        learning_environment(TRAIN.device)
    threads: TRAIN.processes
    resources:
        **needs(mem_mb=4000 * TRAIN.processes, mem_per_mb=3 * TRAIN.processes, minutes=training_minutes(TRAIN.steps)),
        **gpus(TRAIN.device, TRAIN.processes),
    params:
        **step(
            "jobs.train.steps:fit",
            options=lambda wildcards: TRAIN_JOB.variants[wildcards.variant],
            checkpoint=lambda wildcards: f"results/work/train/fitted/{wildcards.variant}.checkpoint",
        ),
    shell:
        RUN_STEP


rule train_finish:
    input:
        prepared=lambda wildcards: TRAIN_JOB.prepared(wildcards.variant),
        fitted="results/work/train/fitted/{variant}.pickle",
    output:
        model=train_files.model_path("{variant}"),
        curve="results/work/train/curves/{variant}.tsv",
    log:
        "results/logs/train/finish/{variant}.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=30, minutes_per_mb=0.02),
    params:
        **step("jobs.train.steps:finish"),
    shell:
        RUN_STEP


rule train_compress:
    input:
        model=train_files.model_path(train_files.MAIN),
        prepared=TRAIN_JOB.prepared(train_files.MAIN),
    output:
        compressed=train_files.model_path(train_files.PRUNED),
    log:
        "results/logs/train/compress.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=30, minutes_per_mb=0.02),
    params:
        **step("jobs.train.summary:compress", prune=TRAIN.prune),
    shell:
        RUN_STEP


rule train_summary:
    input:
        model_files=[train_files.model_path(name) for name in TRAIN_JOB.models],
        prepared=[TRAIN_JOB.prepared(name) for name in TRAIN_JOB.models],
        curve_files=expand("results/work/train/curves/{name}.tsv", name=TRAIN_JOB.variants),
    output:
        **train_files.TABLES.named(),
        record=train_files.FOLDERS.record,
    log:
        "results/logs/train/summary.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=20, minutes_per_mb=0.02),
    params:
        **step("jobs.train.summary:summarise", options=TRAIN),
    shell:
        RUN_STEP


rule train_report:
    input:
        **train_files.TABLES.named(),
        record=train_files.FOLDERS.record,
    output:
        report=reported(train_files.FOLDERS.report, "train"),
    log:
        "results/logs/train/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.train.report:write_report"),
    shell:
        RUN_STEP
