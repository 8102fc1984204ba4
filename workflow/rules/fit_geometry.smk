FIT_GEOMETRY = PLAN.options("fit_geometry")


rule fit_geometry:
    input:
        "results/fit_geometry/geometry.safetensors",
        "results/fit_geometry/report.html",


rule fit_geometry_chains:
    input:
        PLAN.files(FIT_GEOMETRY["data"], COORDINATE_SUFFIXES),
        BUNDLED_MODELS["tvae"],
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
        **step("jobs.fit_geometry:prepare", data=FIT_GEOMETRY["data"], seed=FIT_GEOMETRY["seed"]),
    script:
        "../scripts/step.py"


rule fit_geometry_network:
    input:
        PLAN.encoder_files(FIT_GEOMETRY["encoder"]),
        prepared="results/work/fit_geometry/chains.pickle",
    output:
        "results/fit_geometry/curves.tsv",
        model="results/fit_geometry/geometry.safetensors",
        record=f"results/fit_geometry/{RUN_RECORD}",
    log:
        "results/logs/fit_geometry/network.log",
    conda:
        learning_environment(FIT_GEOMETRY)
    threads: FIT_GEOMETRY["processes"]
    resources:
        **needs(
            mem_mb=4000 * FIT_GEOMETRY["processes"],
            mem_per_mb=12 * FIT_GEOMETRY["processes"],
            minutes=training_minutes(FIT_GEOMETRY),
        ),
        **gpus(FIT_GEOMETRY),
    params:
        **step("jobs.fit_geometry:fit", options=FIT_GEOMETRY),
    script:
        "../scripts/step.py"


rule fit_geometry_report:
    input:
        tables=["results/fit_geometry/curves.tsv"],
        record=f"results/fit_geometry/{RUN_RECORD}",
    output:
        report=reported("results/fit_geometry/report.html", "fit_geometry"),
    log:
        "results/logs/fit_geometry/report.log",
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **report_step("fit_geometry"),
    script:
        "../scripts/step.py"
