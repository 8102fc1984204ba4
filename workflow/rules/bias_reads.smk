from stemloop.jobs.bias import files as bias_files
from stemloop.jobs.bias.options import ClusteringOptions, CountingOptions, PanelOptions, PlacingOptions, VerdictOptions

BIAS_JOB = PLAN.jobs["bias"]
BIAS = BIAS_JOB.options
BIAS_REFERENCE = {} if BIAS.spike_in else {"reference": "results/work/bias/reference"}
BIAS_LENGTHS = expand("results/work/bias/lengths/{lane}.json", lane=BIAS_JOB.fastq_lanes)


wildcard_constraints:
    lane=r"[^/]+\+\d+",
    sample=r"[^/+]+",


rule bias_reference:
    input:
        **{key: getattr(BIAS, key) or [] for key in ("genome", "annotation", "transcripts")},
    output:
        reference=directory("results/work/bias/reference"),
    log:
        "results/logs/bias/reference.log",
    priority: 2
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, mem_per_mb=3, minutes=20, minutes_per_mb=0.02),
    params:
        **step("bias.reference:prepare_reference"),
    shell:
        RUN_STEP


rule bias_check:
    input:
        files=lambda wildcards: BIAS_JOB.fastq_lanes[wildcards.lane],
    output:
        lane=directory("results/work/bias/raw/{lane}"),
        lengths="results/work/bias/lengths/{lane}.json",
    log:
        "results/logs/bias/check/{lane}.log",
    priority: 2
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=1000, minutes=15, minutes_per_mb=0.01),
    params:
        **step("jobs.bias.checks:check_lane", sample=BIAS_JOB.sample_name),
    shell:
        RUN_STEP


rule bias_preflight:
    input:
        **BIAS_REFERENCE,
        lengths=BIAS_LENGTHS,
    output:
        checked="results/work/bias/preflight.done",
    log:
        "results/logs/bias/preflight.log",
    priority: 2
    localrule: True
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, minutes=10),
    params:
        **step("jobs.bias.checks:preflight", k=len(BIAS.spike_in or "") or BIAS.k, targets=BIAS.targets),
    shell:
        RUN_STEP


rule bias_fastqc:
    input:
        lane="results/work/bias/raw/{lane}",
    output:
        qc=directory("results/work/bias/qc/fastqc/{lane}"),
    log:
        "results/logs/bias/fastqc/{lane}.log",
    conda:
        "../../envs/reads.yaml"
    threads: 2
    resources:
        **needs(mem_mb=2000, minutes=20, minutes_per_mb=0.02),
    params:
        **step("jobs.bias.quality:fastqc", extra=BIAS_JOB.extra("fastqc"), sample=BIAS_JOB.sample_name),
    shell:
        RUN_STEP


rule bias_umis:
    input:
        lane="results/work/bias/raw/{lane}",
        earlier=lambda wildcards: expand(
            "results/work/bias/umi_keys/{lane}.npy", lane=BIAS_JOB.earlier_lanes(wildcards.lane)
        ),
    output:
        unique=temp(directory("results/work/bias/umi/{lane}")),
        seen=temp("results/work/bias/umi_keys/{lane}.npy"),
    log:
        "results/logs/bias/umis/{lane}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=1, minutes=20, minutes_per_mb=0.05),
    params:
        **step("jobs.bias.umis:remove_copies", sample=BIAS_JOB.sample_name, patterns=BIAS.umi),
    shell:
        RUN_STEP


rule bias_cutadapt:
    input:
        lane=BIAS_JOB.reads_before("cutadapt"),
    output:
        trimmed=temp(directory("results/work/bias/cutadapt/{lane}")),
        qc=directory("results/work/bias/qc/cutadapt/{lane}"),
    log:
        "results/logs/bias/cutadapt/{lane}.log",
    conda:
        "../../envs/reads.yaml"
    threads: 4
    resources:
        **needs(mem_mb=2000, minutes=20, minutes_per_mb=0.03),
    params:
        **step(
            "jobs.bias.quality:cutadapt",
            extra=BIAS_JOB.extra("cutadapt"),
            sample=BIAS_JOB.sample_name,
            adapters=BIAS.adapters,
        ),
    shell:
        RUN_STEP


rule bias_trimmomatic:
    input:
        lane=BIAS_JOB.reads_before("trimmomatic"),
    output:
        trimmed=temp(directory("results/work/bias/trimmomatic/{lane}")),
        qc=directory("results/work/bias/qc/trimmomatic/{lane}"),
    log:
        "results/logs/bias/trimmomatic/{lane}.log",
    conda:
        "../../envs/reads.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, minutes=20, minutes_per_mb=0.05),
    params:
        **step(
            "jobs.bias.quality:trimmomatic",
            extra=BIAS_JOB.extra("trimmomatic"),
            sample=BIAS_JOB.sample_name,
            adapters=BIAS.adapters,
            steps=BIAS.trimmomatic_steps,
        ),
    shell:
        RUN_STEP


rule bias_index:
    input:
        reference="results/work/bias/reference",
    output:
        aligner_index=directory("results/work/bias/index"),
    log:
        "results/logs/bias/index.log",
    conda:
        "../../envs/align.yaml"
    threads: 8
    resources:
        mem_mb=BIAS_JOB.aligner_memory,
        runtime=growing(20, 0.08),
    params:
        **step(
            "jobs.bias.aligning:build_aligner_index",
            extra=BIAS_JOB.extra(f"{BIAS.aligner}_index"),
            aligner=BIAS.aligner,
        ),
    shell:
        RUN_STEP


rule bias_align:
    input:
        lane=BIAS_JOB.reads_before("alignment"),
        reference="results/work/bias/reference",
        aligner_index=BIAS_JOB.own_index[0] if BIAS_JOB.own_index else "results/work/bias/index",
    output:
        bam=temp("results/work/bias/aligned/{lane}.bam"),
        qc=directory("results/work/bias/qc/align/{lane}"),
    log:
        "results/logs/bias/align/{lane}.log",
    conda:
        "../../envs/align.yaml"
    threads: 8
    resources:
        mem_mb=BIAS_JOB.aligner_memory,
        runtime=growing(30, 0.04),
    params:
        **step(
            "jobs.bias.aligning:align",
            extra=BIAS_JOB.extra(BIAS.aligner),
            sample=BIAS_JOB.sample_name,
            aligner=BIAS.aligner,
        ),
    shell:
        RUN_STEP


rule bias_collate:
    input:
        source=lambda wildcards: BIAS_JOB.bam_lanes[wildcards.lane],
    output:
        bam=temp("results/work/bias/collated/{lane}.bam"),
    log:
        "results/logs/bias/collate/{lane}.log",
    conda:
        "../../envs/align.yaml"
    threads: 4
    resources:
        **needs(mem_mb=4000, minutes=20, minutes_per_mb=0.03),
    params:
        **step("jobs.bias.aligning:collate", sample=BIAS_JOB.sample_name),
    shell:
        RUN_STEP


rule bias_extract:
    input:
        bam="results/work/bias/collated/{lane}.bam",
    output:
        lane=temp(directory("results/work/bias/extracted/{lane}")),
    log:
        "results/logs/bias/extract/{lane}.log",
    conda:
        "../../envs/align.yaml"
    threads: 2
    resources:
        **needs(mem_mb=2000, minutes=20, minutes_per_mb=0.03),
    params:
        **step("jobs.bias.aligning:extract_reads", sample=BIAS_JOB.sample_name),
    shell:
        RUN_STEP


rule bias_merge:
    input:
        lanes=lambda wildcards: BIAS_JOB.lane_bams(wildcards.sample),
    output:
        bam="results/bias/alignments/{sample}.bam",
        bam_index="results/bias/alignments/{sample}.bam.csi",
        qc=directory("results/work/bias/qc/samtools/{sample}"),
    log:
        "results/logs/bias/merge/{sample}.log",
    priority: 1
    conda:
        "../../envs/align.yaml"
    threads: 4
    resources:
        **needs(mem_mb=6000, minutes=20, minutes_per_mb=0.03),
    params:
        **step("jobs.bias.aligning:merge_lanes", extra=BIAS_JOB.extra("markdup"), sample=BIAS_JOB.sample_name),
    shell:
        RUN_STEP


rule bias_summary:
    input:
        lanes=lambda wildcards: BIAS_JOB.lane_bams(wildcards.sample),
        qc="results/work/bias/qc/samtools/{sample}",
        reference="results/work/bias/reference",
    output:
        summary="results/work/bias/summaries/{sample}.json",
    log:
        "results/logs/bias/summary/{sample}.log",
    priority: 1
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, minutes=20, minutes_per_mb=0.01),
    params:
        **step("jobs.bias.counting:summarise_alignments", sample=BIAS_JOB.sample_name, min_aligned=BIAS.min_aligned),
    shell:
        RUN_STEP


rule bias_rseqc:
    input:
        bam="results/bias/alignments/{sample}.bam",
        reference="results/work/bias/reference",
        after="results/work/bias/summaries/{sample}.json",
    output:
        qc=directory("results/work/bias/qc/rseqc/{sample}"),
    log:
        "results/logs/bias/rseqc/{sample}.log",
    conda:
        "../../envs/qc.yaml"
    threads: 1
    resources:
        **needs(mem_mb=6000, minutes=30, minutes_per_mb=0.02),
    params:
        **step("jobs.bias.quality:rseqc", extra=BIAS_JOB.extra("rseqc"), sample=BIAS_JOB.sample_name),
    shell:
        RUN_STEP


rule bias_multiqc:
    input:
        folders=BIAS_JOB.qc_folders(),
    output:
        report=reported(bias_files.MULTIQC, "bias", "MultiQC"),
        qc=directory("results/work/bias/qc/multiqc"),
    log:
        "results/logs/bias/multiqc.log",
    conda:
        "../../envs/qc.yaml"
    threads: 1
    resources:
        **needs(mem_mb=3000, mem_per_mb=3, minutes=15, minutes_per_mb=0.02),
    params:
        **step(
            "jobs.bias.quality:multiqc",
            extra=BIAS_JOB.extra("multiqc"),
            about="The quality of the reads and of their alignment.",
        ),
    shell:
        RUN_STEP
