FOLD = PLAN.options("fold")
FOLD_SOURCES = ("inputs", "reactivities", "constraints")
FOLD_MODEL = (
    {"model": FOLD["model"] or BUNDLED_MODELS[FOLD["method"]]} if FOLD["model"] or FOLD["method"] != "vienna" else {}
)


rule fold:
    input:
        "results/fold/structures.tsv",
        f"results/fold/{RUN_RECORD}",
        ["results/fold/report.html"] if FOLD["report"] else [],
        [f"results/fold/{FOLD_EXPORTS[kind]}" for kind in FOLD["export"]],


checkpoint fold_split:
    input:
        PLAN.files(FOLD["inputs"], SUFFIXES),
        PLAN.files(FOLD["reactivities"], REACTIVITY_SUFFIXES),
        PLAN.files(FOLD["constraints"], CONSTRAINT_SUFFIXES),
    output:
        shards=directory("results/work/fold/shards"),
    log:
        "results/logs/fold/split.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, mem_per_mb=30, minutes=15, minutes_per_mb=0.05),
    params:
        **step(
            "jobs.fold:split_inputs", sources=PLAN.options("fold", only=FOLD_SOURCES), shard_bases=FOLD["shard_bases"]
        ),
    script:
        "../scripts/step.py"


rule fold_shard:
    input:
        PLAN.files(FOLD["families"], SUFFIXES),
        **FOLD_MODEL,
        shard="results/work/fold/shards/{shard}.pickle",
    output:
        tables=directory("results/work/fold/tables/{shard}"),
    log:
        "results/logs/fold/shard-{shard}.log",
    conda:
        learning_environment(FOLD)
    threads: FOLD["threads"]
    resources:
        **needs(mem_mb=2000 + 500 * FOLD["threads"], minutes=30, minutes_per_mb=10),
        **gpus(FOLD),
    params:
        **step(
            "jobs.fold:fold_shard",
            options=PLAN.options("fold", without=(*FOLD_SOURCES, "export", "report", "shard_bases", "threads")),
        ),
    script:
        "../scripts/step.py"


rule fold_gather:
    input:
        parts=shard_results("fold_split", "results/work/fold/tables/{shard}"),
    output:
        structures="results/fold/structures.tsv",
        samples="results/fold/samples.tsv",
        conformations="results/fold/conformations.tsv",
        bases="results/fold/bases.tsv",
        pairs="results/fold/pairs.tsv",
    log:
        "results/logs/fold/gather.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=15, minutes_per_mb=0.01),
    params:
        **step("jobs.fold:gather_shards"),
    script:
        "../scripts/step.py"


rule fold_record:
    input:
        **FOLD_MODEL,
        structures=rules.fold_gather.output.structures,
    output:
        record=f"results/fold/{RUN_RECORD}",
    log:
        "results/logs/fold/record.log",
    localrule: True
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, minutes=5),
    params:
        **step("jobs.fold:record_run", options=FOLD),
    script:
        "../scripts/step.py"


rule fold_report:
    input:
        structures=rules.fold_gather.output.structures,
        bases=rules.fold_gather.output.bases,
        conformations=rules.fold_gather.output.conformations,
        record=rules.fold_record.output.record,
    output:
        report=reported("results/fold/report.html", "fold"),
    log:
        "results/logs/fold/report.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=0.5, minutes=15, minutes_per_mb=0.01),
    params:
        **report_step("fold"),
    script:
        "../scripts/step.py"


for kind, name in FOLD_EXPORTS.items():

    rule:
        name:
            f"fold_export_{kind}"
        input:
            structures=rules.fold_gather.output.structures,
        output:
            exported=directory(f"results/fold/{name}") if kind == "bpseq" else f"results/fold/{name}",
        log:
            f"results/logs/fold/export-{kind}.log",
        conda:
            "../../envs/stemloop.yaml"
        threads: 1
        resources:
            **needs(mem_mb=1000, minutes=15, minutes_per_mb=0.1),
        params:
            **step("jobs.fold_tables:export_structures", kind=kind),
        script:
            "../scripts/step.py"
