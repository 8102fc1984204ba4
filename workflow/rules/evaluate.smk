EVALUATE = PLAN.options("evaluate")
# A predictor's work is kept under a digest of its source, so that adding another reruns none.
EVALUATE_SOURCES = {short_digest(predictor["source"]): predictor["source"] for predictor in EVALUATE["predictors"]}
EVALUATE_RESULTS = expand("results/evaluate/{name}.tsv", name=EVALUATE_TABLES)


rule evaluate:
    input:
        "results/evaluate/report.html",


rule evaluate_predict:
    input:
        PLAN.files(EVALUATE["references"], SUFFIXES),
        lambda wildcards: PLAN.predictor_files([EVALUATE_SOURCES[wildcards.predictor]]),
    output:
        predictions="results/work/evaluate/{predictor}.pickle",
    log:
        "results/logs/evaluate/predict/{predictor}.log",
    conda:
        "../../envs/learning.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, mem_per_mb=20, minutes=30, minutes_per_mb=5),
    params:
        **step(
            "jobs.evaluate:predict",
            source=lambda wildcards: EVALUATE_SOURCES[wildcards.predictor],
            references=EVALUATE["references"],
            style=EVALUATE["style"],
        ),
    script:
        "../scripts/step.py"


rule evaluate_score:
    input:
        PLAN.files(EVALUATE["references"] + EVALUATE["training"], SUFFIXES),
        predictions=[f"results/work/evaluate/{short_digest(p['source'])}.pickle" for p in EVALUATE["predictors"]],
    output:
        EVALUATE_RESULTS,
        record=f"results/evaluate/{RUN_RECORD}",
    log:
        "results/logs/evaluate/score.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, mem_per_mb=30, minutes=20, minutes_per_mb=1),
    params:
        **step("jobs.evaluate:score_predictions", options=EVALUATE),
    script:
        "../scripts/step.py"


rule evaluate_report:
    input:
        EVALUATE_RESULTS,
        record=f"results/evaluate/{RUN_RECORD}",
    output:
        report=reported("results/evaluate/report.html", "evaluate"),
    log:
        "results/logs/evaluate/report.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=10, minutes=15, minutes_per_mb=0.1),
    params:
        **report_step("evaluate"),
    script:
        "../scripts/step.py"
