MODEL3D = PLAN.options("model3d")
MODEL3D_NETWORK = {"bundled": BUNDLED_NETWORKS["geometry"], "none": []}.get(MODEL3D["network"], MODEL3D["network"])


rule model3d:
    input:
        "results/model3d/models.tsv",
        "results/model3d/report.html",


rule model3d_build:
    input:
        PLAN.files(MODEL3D["inputs"] + MODEL3D["alignments"], SUFFIXES),
        PLAN.files(MODEL3D["templates"], COORDINATE_SUFFIXES),
        MODEL3D_NETWORK,
        MODEL3D["fold_model"] or BUNDLED_MODELS["tvae"],
    output:
        models=directory("results/model3d/models"),
        built="results/work/model3d/built.tsv",
    log:
        "results/logs/model3d/build.log",
    conda:
        learning_environment(MODEL3D)
    threads: 4
    resources:
        **needs(mem_mb=16000, minutes=60, minutes_per_mb=60),
        **gpus(MODEL3D),
    params:
        **step("jobs.model3d:build_models", options=PLAN.options("model3d", without=["natives"])),
    script:
        "../scripts/step.py"


rule model3d_score:
    input:
        PLAN.files(MODEL3D["natives"], COORDINATE_SUFFIXES),
        models="results/model3d/models",
        built="results/work/model3d/built.tsv",
    output:
        table="results/model3d/models.tsv",
        record=f"results/model3d/{RUN_RECORD}",
    log:
        "results/logs/model3d/score.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=2, minutes=15, minutes_per_mb=0.1),
    params:
        **step("jobs.model3d_scores:score_models", options=MODEL3D),
    script:
        "../scripts/step.py"


rule model3d_report:
    input:
        table="results/model3d/models.tsv",
        models="results/model3d/models",
        record=f"results/model3d/{RUN_RECORD}",
    output:
        report=reported("results/model3d/report.html", "model3d"),
    log:
        "results/logs/model3d/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("model3d"),
    script:
        "../scripts/step.py"
