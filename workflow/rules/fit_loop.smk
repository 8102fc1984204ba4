FIT_LOOP = PLAN.options("fit_loop")


rule fit_loop:
    input:
        "results/fit_loop/report.html",


rule fit_loop_model:
    input:
        BUNDLED_MODELS["loop"],
        PLAN.files(FIT_LOOP["data"] + FIT_LOOP["valid"] + FIT_LOOP["probing"], SUFFIXES),
    output:
        model="results/fit_loop/loop.safetensors",
        curve="results/fit_loop/loss.tsv",
        thresholds="results/fit_loop/thresholds.tsv",
        record=f"results/fit_loop/{RUN_RECORD}",
    log:
        "results/logs/fit_loop/model.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 2
    resources:
        mem_mb=4000,
        runtime=lambda wildcards, attempt: attempt * 60,
    params:
        **step("jobs.fit_loop:fit_loop", options=FIT_LOOP),
    script:
        "../scripts/step.py"


rule fit_loop_report:
    input:
        tables=[rules.fit_loop_model.output.curve, rules.fit_loop_model.output.thresholds],
        record=rules.fit_loop_model.output.record,
    output:
        report="results/fit_loop/report.html",
    log:
        "results/logs/fit_loop/report.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        **report_step("fit_loop"),
    script:
        "../scripts/step.py"
