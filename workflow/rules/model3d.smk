# The steps, with the files that each reads and writes, are in stemloop/jobs/model3d/job.py.
MODEL3D = PLAN.jobs["model3d"]
MODEL3D_STEPS = MODEL3D.steps()


rule model3d:
    input:
        MODEL3D.results(),


rule model3d_check:
    input:
        **PLAN.inputs(MODEL3D_STEPS["check"]),
    output:
        **MODEL3D_STEPS["check"].outputs,
    log:
        "results/logs/model3d/check.log",
    priority: 2  # a fault in the natives shows before building
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=2, minutes=15, minutes_per_mb=0.1),
    params:
        **params_of(MODEL3D_STEPS["check"]),
    shell:
        RUN_STEP


rule model3d_build:
    input:
        **PLAN.inputs(MODEL3D_STEPS["build"]),
    output:
        **with_folders(MODEL3D_STEPS["build"], "models"),
    log:
        "results/logs/model3d/build.log",
    conda:
        learning_environment(MODEL3D.options.device)
    threads: 4
    resources:
        **needs(mem_mb=16000, minutes=60, minutes_per_mb=60),
        **gpus(MODEL3D.options.device),
    params:
        **params_of(MODEL3D_STEPS["build"]),
    shell:
        RUN_STEP


rule model3d_score:
    input:
        **PLAN.inputs(MODEL3D_STEPS["score"]),
    output:
        **MODEL3D_STEPS["score"].outputs,
    log:
        "results/logs/model3d/score.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=2, minutes=15, minutes_per_mb=0.1),
    params:
        **params_of(MODEL3D_STEPS["score"]),
    shell:
        RUN_STEP


rule model3d_report:
    input:
        **PLAN.inputs(MODEL3D_STEPS["report"]),
    output:
        report=reported(MODEL3D_STEPS["report"].outputs["report"], "model3d"),
    log:
        "results/logs/model3d/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **params_of(MODEL3D_STEPS["report"]),
    shell:
        RUN_STEP
