from stemloop.jobs.pretrain import files as pretrain_files
from stemloop.jobs.pretrain.options import CorpusOptions

PRETRAIN_JOB = PLAN.jobs["pretrain"]
PRETRAIN = PRETRAIN_JOB.options


rule pretrain:
    input:
        pretrain_files.ENCODER,
        pretrain_files.FOLDERS.report,


rule pretrain_corpus:
    input:
        sources=PLAN.files(rna_files(*PRETRAIN.data, *PRETRAIN.valid, *PRETRAIN.exclude)),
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
            "jobs.pretrain.corpus:pack_corpus",
            options=part(CorpusOptions, PRETRAIN),
        ),
    shell:
        RUN_STEP


rule pretrain_fit:
    input:
        corpus="results/work/pretrain/corpus",
        sources=PLAN.files(encoder_file(PRETRAIN.start_from)) if PRETRAIN.start_from else [],
    output:
        **pretrain_files.TABLES.named(),
        encoder=pretrain_files.ENCODER,
        record=pretrain_files.FOLDERS.record,
    log:
        "results/logs/pretrain/fit.log",
    conda:
        learning_environment(PRETRAIN.device)
    # The further cores fold the batches that a GPU would otherwise wait for.
    threads: PRETRAIN.processes * (8 if PRETRAIN.device == "gpu" else 1)
    resources:
        **needs(mem_mb=4000 + 4000 * PRETRAIN.processes, minutes=training_minutes(PRETRAIN.steps)),
        **gpus(PRETRAIN.device, PRETRAIN.processes),
    params:
        **step("jobs.pretrain.steps:fit", options=PRETRAIN, checkpoint="results/work/pretrain/corpus.checkpoint"),
    shell:
        RUN_STEP


rule pretrain_report:
    input:
        **pretrain_files.TABLES.named(),
        record=pretrain_files.FOLDERS.record,
    output:
        report=reported(pretrain_files.FOLDERS.report, "pretrain"),
    log:
        "results/logs/pretrain/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.pretrain.report:write_report"),
    shell:
        RUN_STEP
