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
        **needs(mem_mb=4000, mem_per_mb=30, minutes=60, minutes_per_mb=2),
    params:
        **step("jobs.fit_loop:fit_loop", options=FIT_LOOP),
    script:
        "../scripts/step.py"


rule fit_loop_report:
    input:
        tables=[rules.fit_loop_model.output.curve, rules.fit_loop_model.output.thresholds],
        record=rules.fit_loop_model.output.record,
    output:
        report=reported("results/fit_loop/report.html", "fit_loop"),
    log:
        "results/logs/fit_loop/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("fit_loop"),
    script:
        "../scripts/step.py"
