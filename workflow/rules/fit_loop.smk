from stemloop.jobs.fit_loop import files as fit_loop_files

FIT_LOOP_JOB = PLAN.jobs["fit_loop"]
FIT_LOOP = FIT_LOOP_JOB.options


rule fit_loop:
    input:
        fit_loop_files.FOLDERS.report,


rule fit_loop_model:
    input:
        sources=PLAN.files(rna_files(*FIT_LOOP.data, *FIT_LOOP.valid, *FIT_LOOP.probing, *FIT_LOOP.dms)),
        bundled_model=LOOP_MODEL,
    output:
        **fit_loop_files.TABLES.named(),
        model=fit_loop_files.MODEL,
        record=fit_loop_files.FOLDERS.record,
    log:
        "results/logs/fit_loop/model.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 2
    resources:
        **needs(mem_mb=4000, mem_per_mb=30, minutes=60, minutes_per_mb=2),
    params:
        **step("jobs.fit_loop.steps:fit_loop", options=FIT_LOOP),
    shell:
        RUN_STEP


rule fit_loop_report:
    input:
        **fit_loop_files.TABLES.named(),
        record=fit_loop_files.FOLDERS.record,
    output:
        report=reported(fit_loop_files.FOLDERS.report, "fit_loop"),
    log:
        "results/logs/fit_loop/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.fit_loop.report:write_report"),
    shell:
        RUN_STEP
