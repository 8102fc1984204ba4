TRAIN = PLAN.options("train")
TRAIN_MODELS = [*TRAIN_PLAN.variants, *["pruned"] * TRAIN["compress"]]
TRAIN_START = {"bundled": BUNDLED_MODELS["tvae"]}.get(TRAIN["start_from"], TRAIN["start_from"])


wildcard_constraints:
    variant="|".join(map(re.escape, TRAIN_PLAN.variants)),


rule train:
    input:
        "results/train/model.safetensors",
        "results/train/report.html",


rule train_examples:
    input:
        PLAN.files(TRAIN["data"] + TRAIN["valid"] + TRAIN["profile_data"], SUFFIXES),
        TRAIN_START or TRAIN["loop_parameters"] or BUNDLED_MODELS["loop"],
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
            "jobs.train_examples:prepare_examples",
            options=lambda wildcards: TRAIN_PLAN.example_sets[wildcards.examples],
        ),
    script:
        "../scripts/step.py"


rule train_fit:
    input:
        lambda wildcards: PLAN.encoder_files(TRAIN_PLAN.variants[wildcards.variant]["embedding"]),
        unpack(
            lambda wildcards: {"teacher": "results/train/model.safetensors"} if wildcards.variant == "student" else {}
        ),
        prepared=lambda wildcards: TRAIN_PLAN.prepared(wildcards.variant),
    output:
        fitted="results/work/train/fitted/{variant}.pickle",
    log:
        "results/logs/train/fit/{variant}.log",
    conda:
        learning_environment(TRAIN)
    threads: TRAIN["processes"]
    resources:
        **needs(mem_mb=4000 * TRAIN["processes"], mem_per_mb=3 * TRAIN["processes"], minutes=training_minutes(TRAIN)),
        **gpus(TRAIN),
    params:
        **step("jobs.train:fit", options=lambda wildcards: TRAIN_PLAN.fit_options(wildcards.variant)),
    script:
        "../scripts/step.py"


rule train_finish:
    input:
        prepared=lambda wildcards: TRAIN_PLAN.prepared(wildcards.variant),
        fitted="results/work/train/fitted/{variant}.pickle",
    output:
        model="results/train/{variant}.safetensors",
        curve="results/work/train/curves/{variant}.tsv",
    log:
        "results/logs/train/finish/{variant}.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=30, minutes_per_mb=0.02),
    params:
        **step("jobs.train:finish"),
    script:
        "../scripts/step.py"


rule train_compress:
    input:
        model="results/train/model.safetensors",
        prepared=TRAIN_PLAN.prepared("model"),
    output:
        compressed="results/train/pruned.safetensors",
    log:
        "results/logs/train/compress.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=30, minutes_per_mb=0.02),
    params:
        **step("jobs.train_summary:compress", prune=TRAIN["prune"]),
    script:
        "../scripts/step.py"


rule train_summary:
    input:
        models=expand("results/train/{name}.safetensors", name=TRAIN_MODELS),
        prepared=[TRAIN_PLAN.prepared("model" if name == "pruned" else name) for name in TRAIN_MODELS],
        curves=expand("results/work/train/curves/{name}.tsv", name=TRAIN_PLAN.variants),
    output:
        "results/train/models.tsv",
        "results/train/curves.tsv",
        record=f"results/train/{RUN_RECORD}",
    log:
        "results/logs/train/summary.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=20, minutes_per_mb=0.02),
    params:
        **step("jobs.train_summary:summarise", options=TRAIN),
    script:
        "../scripts/step.py"


rule train_report:
    input:
        tables=["results/train/models.tsv", "results/train/curves.tsv"],
        record=f"results/train/{RUN_RECORD}",
    output:
        report=reported("results/train/report.html", "train"),
    log:
        "results/logs/train/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("train"),
    script:
        "../scripts/step.py"
