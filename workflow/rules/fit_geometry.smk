from stemloop.formats.suffixes import COORDINATE_SUFFIXES
from stemloop.jobs.fit_geometry import files as fit_geometry_files

FIT_GEOMETRY_JOB = PLAN.jobs["fit_geometry"]
FIT_GEOMETRY = FIT_GEOMETRY_JOB.options


rule fit_geometry:
    input:
        fit_geometry_files.NETWORK,
        fit_geometry_files.FOLDERS.report,


rule fit_geometry_chains:
    input:
        sources=PLAN.files(
            Source([*FIT_GEOMETRY.data, *FIT_GEOMETRY.valid], COORDINATE_SUFFIXES),
            model_file(FIT_GEOMETRY.fold_model),
        ),
    output:
        prepared="results/work/fit_geometry/chains.pickle",
    log:
        "results/logs/fit_geometry/chains.log",
    conda:
        "../../envs/learning.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, mem_per_mb=2, minutes=20, minutes_per_mb=0.05),
    params:
        **step(
            "jobs.fit_geometry.steps:prepare",
            data=FIT_GEOMETRY.data,
            valid=FIT_GEOMETRY.valid,
            fold_model=FIT_GEOMETRY.fold_model,
            seed=FIT_GEOMETRY.seed,
        ),
    shell:
        RUN_STEP


rule fit_geometry_network:
    input:
        sources=PLAN.files(encoder_file(FIT_GEOMETRY.encoder)),
        prepared="results/work/fit_geometry/chains.pickle",
    output:
        **fit_geometry_files.TABLES.named(),
        model=fit_geometry_files.NETWORK,
        record=fit_geometry_files.FOLDERS.record,
    log:
        "results/logs/fit_geometry/network.log",
    conda:
        learning_environment(FIT_GEOMETRY.device)
    threads: FIT_GEOMETRY.processes
    resources:
        **needs(
            mem_mb=4000 * FIT_GEOMETRY.processes,
            mem_per_mb=12 * FIT_GEOMETRY.processes,
            minutes=training_minutes(FIT_GEOMETRY.steps),
        ),
        **gpus(FIT_GEOMETRY.device, FIT_GEOMETRY.processes),
    params:
        **step(
            "jobs.fit_geometry.steps:fit",
            options=FIT_GEOMETRY,
            checkpoint="results/work/fit_geometry/chains.checkpoint",
        ),
    shell:
        RUN_STEP


rule fit_geometry_report:
    input:
        **fit_geometry_files.TABLES.named(),
        record=fit_geometry_files.FOLDERS.record,
    output:
        report=reported(fit_geometry_files.FOLDERS.report, "fit_geometry"),
    log:
        "results/logs/fit_geometry/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.fit_geometry.report:write_report"),
    shell:
        RUN_STEP
