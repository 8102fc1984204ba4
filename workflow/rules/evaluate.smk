# The steps, with the files that each reads and writes, are in stemloop/jobs/evaluate/job.py.
EVALUATE = PLAN.jobs["evaluate"]
EVALUATE_STEPS = EVALUATE.steps()


rule evaluate:
    input:
        EVALUATE.results(),


rule evaluate_read:
    input:
        **PLAN.inputs(EVALUATE_STEPS["read"]),
    output:
        **EVALUATE_STEPS["read"].outputs,
    log:
        "results/logs/evaluate/read.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, mem_per_mb=30, minutes=15, minutes_per_mb=0.1),
    params:
        **params_of(EVALUATE_STEPS["read"]),
    shell:
        RUN_STEP


for name, predict in EVALUATE_STEPS.items():
    if name.startswith("predict"):

        rule:
            name:
                f"evaluate_{name}"
            input:
                **PLAN.inputs(predict),
            output:
                **predict.outputs,
            log:
                f"results/logs/evaluate/{name}.log",
            conda:
                "../../envs/learning.yaml"
            threads: 4
            resources:
                **needs(mem_mb=4000, mem_per_mb=20, minutes=30, minutes_per_mb=5),
            params:
                **params_of(predict),
            shell:
                RUN_STEP


rule evaluate_score:
    input:
        **PLAN.inputs(EVALUATE_STEPS["score"]),
    output:
        **EVALUATE_STEPS["score"].outputs,
    log:
        "results/logs/evaluate/score.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, mem_per_mb=30, minutes=20, minutes_per_mb=1),
    params:
        **params_of(EVALUATE_STEPS["score"]),
    shell:
        RUN_STEP


rule evaluate_report:
    input:
        **PLAN.inputs(EVALUATE_STEPS["report"]),
    output:
        report=reported(EVALUATE_STEPS["report"].outputs["report"], "evaluate"),
    log:
        "results/logs/evaluate/report.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=10, minutes=15, minutes_per_mb=0.1),
    params:
        **params_of(EVALUATE_STEPS["report"]),
    shell:
        RUN_STEP
