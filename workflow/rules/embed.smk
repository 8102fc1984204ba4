EMBED = PLAN.options("embed")
EMBED_ZERO_SHOT = {key: f"results/embed/{name}" for key, name in ZERO_SHOT_TABLES.items()}


rule embed:
    input:
        "results/embed/report.html",


rule embed_features:
    input:
        PLAN.files(EMBED["inputs"], SUFFIXES),
        PLAN.encoder_files(EMBED["encoder"]),
    output:
        expand("results/embed/{name}", name=embed_files(EMBED["features"])),
        record=f"results/embed/{RUN_RECORD}",
    log:
        "results/logs/embed/features.log",
    conda:
        learning_environment(EMBED)
    threads: 4
    resources:
        **needs(mem_mb=6000, mem_per_mb=30, minutes=30, minutes_per_mb=3),
        **gpus(EMBED),
    params:
        **step("jobs.embed:write_features", options=PLAN.options("embed", without=["valid"])),
    script:
        "../scripts/step.py"


rule embed_structures:
    input:
        PLAN.files(EMBED["inputs"] + EMBED["valid"], SUFFIXES),
        PLAN.encoder_files(EMBED["encoder"]),
    output:
        **EMBED_ZERO_SHOT,
    log:
        "results/logs/embed/structures.log",
    conda:
        learning_environment(EMBED)
    threads: 4
    resources:
        **needs(mem_mb=8000, mem_per_mb=10, minutes=30, minutes_per_mb=5),
        **gpus(EMBED),
    params:
        **step(
            "jobs.embed_structures:write_structures",
            options=PLAN.options("embed", only=("inputs", "valid", "encoder", "device")),
        ),
    script:
        "../scripts/step.py"


rule embed_report:
    input:
        rules.embed_features.output,
        **(EMBED_ZERO_SHOT if EMBED["valid"] else {}),
        record=f"results/embed/{RUN_RECORD}",
    output:
        report=reported("results/embed/report.html", "embed"),
    log:
        "results/logs/embed/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("embed"),
    script:
        "../scripts/step.py"
