# The steps, with the files that each reads and writes, are in stemloop/jobs/consensus/job.py.
CONSENSUS = PLAN.jobs["consensus"]
CONSENSUS_STEPS = CONSENSUS.steps()


rule consensus:
    input:
        CONSENSUS.results(),


rule consensus_fold:
    input:
        **PLAN.inputs(CONSENSUS_STEPS["fold"]),
    output:
        **with_folders(CONSENSUS_STEPS["fold"], "alignments"),
    log:
        "results/logs/consensus/fold.log",
    conda:
        "../../envs/learning.yaml"
    threads: CONSENSUS.options.threads
    resources:
        **needs(mem_mb=3000 + 1500 * CONSENSUS.options.threads, minutes=60, minutes_per_mb=2),
    params:
        **params_of(CONSENSUS_STEPS["fold"]),
    shell:
        RUN_STEP


rule consensus_record:
    input:
        **PLAN.inputs(CONSENSUS_STEPS["record"]),
    output:
        **CONSENSUS_STEPS["record"].outputs,
    log:
        "results/logs/consensus/record.log",
    localrule: True
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, minutes=5),
    params:
        **params_of(CONSENSUS_STEPS["record"]),
    shell:
        RUN_STEP


if "report" in CONSENSUS_STEPS:

    rule consensus_report:
        input:
            **PLAN.inputs(CONSENSUS_STEPS["report"]),
        output:
            report=reported(CONSENSUS_STEPS["report"].outputs["report"], "consensus"),
        log:
            "results/logs/consensus/report.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=2000, minutes=15),
        params:
            **params_of(CONSENSUS_STEPS["report"]),
        shell:
            RUN_STEP
