BIAS_ABUNDANCES = expand("results/work/bias/abundances/{sample}.pickle", sample=BIAS_JOB.quantified)


rule bias_energies:
    input:
        reference="results/work/bias/reference",
    output:
        energies=temp("results/work/bias/energies/{part,[0-9]+}.pickle"),
    log:
        "results/logs/bias/energies/{part}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 4
    resources:
        **needs(mem_mb=2000, minutes=30, minutes_per_mb=0.03),
    params:
        **step("jobs.bias.quantifying:fold_shard", shard=lambda wildcards: int(wildcards.part), shards=BIAS_JOB.shards),
    shell:
        RUN_STEP


rule bias_transcriptome:
    input:
        reference="results/work/bias/reference",
        shards=expand("results/work/bias/energies/{part}.pickle", part=range(BIAS_JOB.shards)),
    output:
        transcriptome=directory("results/work/bias/transcriptome"),
    log:
        "results/logs/bias/transcriptome.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, minutes=15),
    params:
        **step("jobs.bias.quantifying:join_shards"),
    shell:
        RUN_STEP


rule bias_salmon_index:
    input:
        reference="results/work/bias/reference",
    output:
        salmon_index=directory("results/work/bias/salmon_index"),
    log:
        "results/logs/bias/salmon_index.log",
    conda:
        "../../envs/salmon.yaml"
    threads: 8
    resources:
        **needs(mem_mb=4000, mem_per_mb=1, minutes=30, minutes_per_mb=0.03),
    params:
        **step("jobs.bias.mapping:build_salmon_index", k=BIAS.k, extra=BIAS_JOB.extra("salmon_index")),
    shell:
        RUN_STEP


rule bias_salmon:
    input:
        lanes=lambda wildcards: BIAS_JOB.trimmed_lanes(wildcards.sample),
        salmon_index=BIAS.salmon_index or "results/work/bias/salmon_index",
        after=ancient("results/work/bias/preflight.done"),
    output:
        mapped=directory("results/work/bias/salmon/{sample}"),
        qc=directory("results/work/bias/qc/salmon/{sample}"),
    log:
        "results/logs/bias/salmon/{sample}.log",
    conda:
        "../../envs/salmon.yaml"
    threads: 8
    resources:
        **needs(mem_mb=4000, mem_per_mb=1, minutes=20, minutes_per_mb=0.02),
    params:
        **step(
            "jobs.bias.mapping:salmon",
            sample=BIAS_JOB.sample_name,
            fragment_length=BIAS.fragment_length,
            extra=BIAS_JOB.extra("salmon"),
        ),
    shell:
        RUN_STEP


rule bias_place:
    input:
        lanes=lambda wildcards: BIAS_JOB.trimmed_lanes(wildcards.sample),
        mapped="results/work/bias/salmon/{sample}",
        reference="results/work/bias/reference",
        transcriptome="results/work/bias/transcriptome",
    output:
        placed="results/work/bias/placed/{sample}.pickle",
    log:
        "results/logs/bias/place/{sample}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 2
    resources:
        **needs(mem_mb=4000, mem_per_mb=0.2, minutes=20, minutes_per_mb=0.01),
    params:
        **step("jobs.bias.quantifying:place_sample", sample=BIAS_JOB.sample_name, options=part(PlacingOptions, BIAS)),
    shell:
        RUN_STEP


rule bias_quantify:
    input:
        placed="results/work/bias/placed/{sample}.pickle",
        mapped="results/work/bias/salmon/{sample}",
        reference="results/work/bias/reference",
        transcriptome="results/work/bias/transcriptome",
    output:
        quant="results/bias/quant/{sample}/quant.sf",
        abundance="results/work/bias/abundances/{sample}.pickle",
    log:
        "results/logs/bias/quantify/{sample}.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=4000, minutes=30),
    params:
        **step("jobs.bias.quantifying:quantify_sample", sample=BIAS_JOB.sample_name, seed=BIAS.seed),
    shell:
        RUN_STEP


rule bias_matrices:
    input:
        reference="results/work/bias/reference",
        abundances=BIAS_ABUNDANCES,
    output:
        **bias_files.MATRICES.named(),
    log:
        "results/logs/bias/matrices.log",
    conda:
        "../../envs/stemloop.yaml"
    threads: 1
    resources:
        **needs(mem_mb=2000, mem_per_mb=3, minutes=15, minutes_per_mb=0.01),
    params:
        **step("jobs.bias.project:write_matrices", design=BIAS_JOB.design()),
    shell:
        RUN_STEP
