include: "bias_reads.smk"


BIAS_SUMMARIES = expand("results/work/bias/summaries/{sample}.json", sample=BIAS_PLAN.with_bam)
BIAS_TABLES = expand("results/bias/samples/{sample}", sample=BIAS_PLAN.samples)
BIAS_MODELS = expand("results/bias/corrected/{sample}", sample=[] if BIAS["spike_in"] else BIAS_PLAN.samples)
BIAS_COUNTING = ("overlap_once", "primary_only", "keep_duplicates", "keep_multimappers", "fragment_length")
BIAS_CLUSTERING = ("clusters", "latent_dimensions", "vae_schedule", "baselines", "umap", "seed")


rule bias:
    input:
        "results/bias/report.html",
        ["results/bias/multiqc.html"] if BIAS_PLAN.wants_multiqc() else [],


rule bias_panel:
    input:
        "results/work/bias/preflight.done",
        **BIAS_REFERENCE,
        summaries=BIAS_SUMMARIES,
    output:
        panel="results/work/bias/panel.pickle",
    log:
        "results/logs/bias/panel.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=1, minutes=20, minutes_per_mb=0.01),
    params:
        **step(
            "jobs.bias_counts:make_panel",
            options=PLAN.options("bias", only=("spike_in", "targets", "target_count", "model_genes", "k")),
        ),
    script:
        "../scripts/step.py"


rule bias_count:
    input:
        unpack(lambda wildcards: BIAS_PLAN.counted_reads(wildcards.sample)),
        panel="results/work/bias/panel.pickle",
    output:
        library="results/work/bias/libraries/{sample}.pickle",
    log:
        "results/logs/bias/count/{sample}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 2
    resources:
        **needs(mem_mb=4000, mem_per_mb=0.1, minutes=20, minutes_per_mb=0.02),
    params:
        **step(
            "jobs.bias_counts:count_sample",
            sample=sample_name,
            declared=declared_strandedness,
            options=PLAN.options("bias", only=BIAS_COUNTING),
        ),
    script:
        "../scripts/step.py"


rule bias_targets:
    input:
        panel="results/work/bias/panel.pickle",
        libraries=expand("results/work/bias/libraries/{sample}.pickle", sample=BIAS_PLAN.samples),
    output:
        targets="results/work/bias/targets.pickle",
    log:
        "results/logs/bias/targets.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=30, minutes_per_mb=0.02),
    params:
        **step("jobs.bias_counts:make_targets"),
    script:
        "../scripts/step.py"


rule bias_profiles:
    input:
        panel="results/work/bias/panel.pickle",
        library="results/work/bias/libraries/{sample}.pickle",
        targets="results/work/bias/targets.pickle",
    output:
        profiles="results/work/bias/profiles/{sample}.pickle",
    log:
        "results/logs/bias/profiles/{sample}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=20, minutes_per_mb=0.02),
    params:
        **step("jobs.bias_counts:make_profiles", sample=sample_name, overlap_once=BIAS["overlap_once"]),
    script:
        "../scripts/step.py"


rule bias_clusters:
    input:
        targets="results/work/bias/targets.pickle",
    output:
        clusters=directory("results/bias/clusters"),
    log:
        "results/logs/bias/clusters.log",
    conda:
        "../../envs/learning.yaml"
    threads: 2
    resources:
        **needs(mem_mb=6000, mem_per_mb=10, minutes=60, minutes_per_mb=1),
    params:
        **step("jobs.bias_learning:cluster_targets", options=PLAN.options("bias", only=BIAS_CLUSTERING)),
    script:
        "../scripts/step.py"


rule bias_tests:
    input:
        profiles="results/work/bias/profiles/{sample}.pickle",
        clusters="results/bias/clusters",
    output:
        tables=directory("results/bias/samples/{sample}"),
    log:
        "results/logs/bias/tests/{sample}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=3, minutes=30, minutes_per_mb=0.1),
    params:
        **step(
            "jobs.bias_analysis:analyse_sample",
            sample=sample_name,
            declared=declared_strandedness,
            options=PLAN.options("bias", only=("min_fragments", "fdr", "seed")),
        ),
    script:
        "../scripts/step.py"


rule bias_shared_clusters:
    input:
        targets="results/work/bias/targets.pickle",
    output:
        shared="results/work/bias/shared-clusters.pickle",
    log:
        "results/logs/bias/shared_clusters.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=10, minutes=30, minutes_per_mb=0.2),
    params:
        **step("jobs.bias_learning:cluster_all_genes", k=BIAS["k"], seed=PLAN.config["seed"]),
    script:
        "../scripts/step.py"


rule bias_model:
    input:
        profiles="results/work/bias/profiles/{sample}.pickle",
        shared="results/work/bias/shared-clusters.pickle",
    output:
        model=directory("results/bias/corrected/{sample}"),
    log:
        "results/logs/bias/model/{sample}.log",
    conda:
        "../../envs/learning.yaml"
    threads: 5
    resources:
        **needs(mem_mb=6000, mem_per_mb=10, minutes=60, minutes_per_mb=0.5),
    params:
        **step(
            "jobs.bias_learning:model_sample", sample=sample_name, networks=BIAS["networks"], seed=PLAN.config["seed"]
        ),
    script:
        "../scripts/step.py"


rule bias_gather:
    input:
        tables=BIAS_TABLES,
        models=BIAS_MODELS,
        targets="results/work/bias/targets.pickle",
        lengths=BIAS_LENGTHS,
        summaries=BIAS_SUMMARIES,
        qc=BIAS_PLAN.qc_folders() + ["results/work/bias/qc/multiqc"] * BIAS_PLAN.wants_multiqc(),
    output:
        expand("results/bias/{name}.tsv", name=BIAS_RESULTS),
        record=f"results/bias/{RUN_RECORD}",
    log:
        "results/logs/bias/gather.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=2, minutes=20, minutes_per_mb=0.02),
    params:
        **step("jobs.bias_analysis:gather", options=BIAS),
    script:
        "../scripts/step.py"


rule bias_report:
    input:
        expand("results/bias/{name}.tsv", name=BIAS_RESULTS),
        record=f"results/bias/{RUN_RECORD}",
        tables=BIAS_TABLES,
        models=BIAS_MODELS,
        clusters="results/bias/clusters",
    output:
        report=reported("results/bias/report.html", "bias"),
    log:
        "results/logs/bias/report.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=15, minutes_per_mb=0.02),
    params:
        **report_step("bias"),
    script:
        "../scripts/step.py"
