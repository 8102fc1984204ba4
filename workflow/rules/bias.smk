include: "bias_reads.smk"
include: "bias_abundance.smk"


BIAS_SUMMARIES = expand("results/work/bias/summaries/{sample}.json", sample=BIAS_JOB.with_bam)
BIAS_TABLES = expand("results/bias/samples/{sample}", sample=BIAS_JOB.samples)
BIAS_MODELS = expand("results/bias/corrected/{sample}", sample=BIAS_JOB.quantified)
BIAS_CLUSTERS = "results/bias/clusters" if BIAS.clustering else []


rule bias:
    input:
        bias_files.FOLDERS.report,
        [bias_files.MULTIQC] if BIAS_JOB.wants_multiqc() else [],
        bias_files.MATRICES.named().values() if BIAS_JOB.quantified else [],


rule bias_panel:
    input:
        **BIAS_REFERENCE,
        mapped=[] if BIAS.spike_in else f"results/work/bias/salmon/{BIAS_JOB.first_sample}",
        # Checks come first, but those of a further sample must not rerun the others.
        after=ancient(["results/work/bias/preflight.done", *BIAS_JOB.summary_of(BIAS_JOB.first_sample)]),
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
            "jobs.bias.counting:make_panel",
            options=part(PanelOptions, BIAS),
        ),
    shell:
        RUN_STEP


rule bias_count:
    input:
        bam=lambda wildcards: BIAS_JOB.counted_bam(wildcards.sample),
        lanes=lambda wildcards: BIAS_JOB.counted_lanes(wildcards.sample),
        panel="results/work/bias/panel.pickle",
        after=lambda wildcards: BIAS_JOB.summary_of(wildcards.sample),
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
            "jobs.bias.counting:count_sample",
            sample=BIAS_JOB.sample_name,
            declared=lambda wildcards: BIAS_JOB.samples[wildcards.sample].strandedness,
            options=part(CountingOptions, BIAS),
        ),
    shell:
        RUN_STEP


rule bias_targets:
    input:
        panel="results/work/bias/panel.pickle",
        library=f"results/work/bias/libraries/{BIAS_JOB.first_sample}.pickle",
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
        **step("jobs.bias.counting:make_targets"),
    shell:
        RUN_STEP


rule bias_coverage:
    input:
        panel="results/work/bias/panel.pickle",
        library="results/work/bias/libraries/{sample}.pickle",
        targets="results/work/bias/targets.pickle",
    output:
        coverage="results/work/bias/coverage/{sample}.pickle",
    log:
        "results/logs/bias/coverage/{sample}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=20, minutes_per_mb=0.02),
    params:
        **step("jobs.bias.counting:measure_coverage", sample=BIAS_JOB.sample_name, overlap_once=BIAS.overlap_once),
    shell:
        RUN_STEP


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
        **step("jobs.bias.learning:cluster_targets", options=part(ClusteringOptions, BIAS)),
    shell:
        RUN_STEP


rule bias_tests:
    input:
        coverage="results/work/bias/coverage/{sample}.pickle",
        abundance=[] if BIAS.spike_in else "results/work/bias/abundances/{sample}.pickle",
        clusters=BIAS_CLUSTERS,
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
            "jobs.bias.analysis:analyse_sample",
            sample=BIAS_JOB.sample_name,
            declared=lambda wildcards: BIAS_JOB.samples[wildcards.sample].strandedness,
            options=part(VerdictOptions, BIAS),
        ),
    shell:
        RUN_STEP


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
        **step("jobs.bias.learning:cluster_all_genes", k=BIAS.k, seed=BIAS.seed),
    shell:
        RUN_STEP


rule bias_model:
    input:
        coverage="results/work/bias/coverage/{sample}.pickle",
        shared="results/work/bias/shared-clusters.pickle" if BIAS.clustering else [],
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
        **step("jobs.bias.learning:model_sample", sample=BIAS_JOB.sample_name, networks=BIAS.networks, seed=BIAS.seed),
    shell:
        RUN_STEP


rule bias_gather:
    input:
        sample_tables=BIAS_TABLES,
        models=BIAS_MODELS,
        chosen_targets="results/work/bias/targets.pickle",
        lengths=BIAS_LENGTHS,
        summaries=BIAS_SUMMARIES,
        qc=BIAS_JOB.version_folders(),
    output:
        **bias_files.TABLES.named(),
        record=bias_files.FOLDERS.record,
    log:
        "results/logs/bias/gather.log",
    conda:
        "../../envs/learning.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=2, minutes=20, minutes_per_mb=0.02),
    params:
        **step("jobs.bias.analysis:gather", options=BIAS),
    shell:
        RUN_STEP


rule bias_project:
    input:
        **BIAS_REFERENCE,
        sample_tables=BIAS_TABLES,
        abundances=BIAS_ABUNDANCES,
    output:
        **bias_files.PROJECT.named(),
    log:
        "results/logs/bias/project.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=3, minutes=15, minutes_per_mb=0.01),
    params:
        **step("jobs.bias.project:compare_samples", design=BIAS_JOB.design(), fdr=BIAS.fdr),
    shell:
        RUN_STEP


rule bias_report:
    input:
        **bias_files.PROJECT.named(),
        **bias_files.TABLES.named(),
        record=bias_files.FOLDERS.record,
        sample_tables=BIAS_TABLES,
        models=BIAS_MODELS,
        clusters=BIAS_CLUSTERS,
    output:
        report=reported(bias_files.FOLDERS.report, "bias"),
    log:
        "results/logs/bias/report.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=15, minutes_per_mb=0.02),
    params:
        **step("jobs.bias.report:write_report"),
    shell:
        RUN_STEP
