PRETRAIN = PLAN.options("pretrain")


rule pretrain:
    input:
        "results/pretrain/encoder.safetensors",
        "results/pretrain/report.html",


rule pretrain_corpus:
    input:
        PLAN.files(PRETRAIN["data"] + PRETRAIN["valid"] + PRETRAIN["exclude"], SUFFIXES),
    output:
        corpus=directory("results/work/pretrain/corpus"),
    log:
        "results/logs/pretrain/corpus.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.05),
    params:
        **step(
            "jobs.pretrain_corpus:pack_corpus",
            options=PLAN.options("pretrain", only=("data", "valid", "exclude", "seed")),
        ),
    script:
        "../scripts/step.py"


rule pretrain_fit:
    input:
        corpus="results/work/pretrain/corpus",
    output:
        "results/pretrain/curves.tsv",
        "results/pretrain/recovery.tsv",
        encoder="results/pretrain/encoder.safetensors",
        record=f"results/pretrain/{RUN_RECORD}",
    log:
        "results/logs/pretrain/fit.log",
    conda:
        learning_environment(PRETRAIN)
    threads: PRETRAIN["processes"]
    resources:
        **needs(mem_mb=4000 + 4000 * PRETRAIN["processes"], minutes=training_minutes(PRETRAIN)),
        **gpus(PRETRAIN),
    params:
        **step("jobs.pretrain:fit", options=PRETRAIN),
    script:
        "../scripts/step.py"


rule pretrain_report:
    input:
        tables=["results/pretrain/curves.tsv", "results/pretrain/recovery.tsv"],
        record=f"results/pretrain/{RUN_RECORD}",
    output:
        report=reported("results/pretrain/report.html", "pretrain"),
    log:
        "results/logs/pretrain/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("pretrain"),
    script:
        "../scripts/step.py"
