$schema: https://json-schema.org/draft/2020-12/schema
description: Find what biases each RNA-seq sample, and correct the abundances of its genes and transcripts.
type: object
additionalProperties: false
properties:
  samples:
    description: The sample sheet, a TSV or CSV with `sample`, then `fq1` and `fq2` or `bam`, and optionally `strandedness`, `condition` and `batch`.
    type: string
    x-input: sample sheet
    default: config/samples.tsv
  genome:
    description: A genome FASTA. It needs `annotation`.
    type: [string, "null"]
    x-input: genome
    default: null
  annotation:
    description: The genome's GTF or GFF3, as from Ensembl, GENCODE, NCBI, Prokka or Bakta.
    type: [string, "null"]
    x-input: annotation
    default: null
  transcripts:
    description: A transcript FASTA, in place of a genome and its annotation.
    type: [string, "null"]
    x-input: transcripts
    default: null
  spike_in:
    description: In place of any reference, the template of an equimolar pool, with N at up to 10 positions.
    type: [string, "null"]
    pattern: "^[ACGTUNacgtun]{10,300}$"
    default: null
  targets:
    description: Genes or transcripts to show base by base, by id or name. Unset, they are the first sample's best-covered nuclear protein-coding genes.
    type: array
    items: {type: string}
    maxItems: 2000
    default: []
  target_count:
    description: How many genes to take when `targets` is unset.
    type: integer
    minimum: 1
    maximum: 2000
    default: 10
  k:
    description: The length of the k-mers.
    type: integer
    minimum: 12
    maximum: 300
    default: 50
  fastqc: {description: Run FastQC on the raw reads., type: boolean, default: true}
  cutadapt: {description: Remove adapters with Cutadapt., type: boolean, default: true}
  trimmomatic: {description: Trim with Trimmomatic., type: boolean, default: true}
  rseqc: {description: Run RSeQC on the alignments., type: boolean, default: true}
  multiqc: {description: Gather the programs' reports with MultiQC., type: boolean, default: true}
  adapters:
    description: 3' adapters. The defaults are Illumina's TruSeq and Nextera.
    type: array
    items: {type: string, pattern: "^[ACGTNacgtn]+$"}
    default: [AGATCGGAAGAGC, CTGTCTCTTATACACATCT]
  trimmomatic_steps:
    description: Trimmomatic's steps after adapter clipping. Trimming a read's start would hide its priming site.
    type: array
    items: {type: string, pattern: "^[A-Z0-9]+(:[0-9.]+)*$"}
    default: ["TRAILING:3", "SLIDINGWINDOW:4:15"]
  aligner:
    description: "`hisat2`, `star`, or `none`, which writes no BAM and counts from FASTQ. Abundances need no aligner."
    enum: [hisat2, star, none]
    default: hisat2
  index:
    description: The aligner's index of the reference, if you have one. It is HISAT2's prefix or folder, or STAR's folder.
    type: [string, "null"]
    default: null
  salmon_index:
    description: salmon's index of the reference's transcripts, if you have one. It may have decoys.
    type: [string, "null"]
    x-input: salmon index
    default: null
  umi:
    description: >-
      Where the UMI is, to remove PCR copies. It is `name` for the end of each read's name, or a pattern for the start
      of the first read, and perhaps one for its mate: N for a base of the UMI and X for a spacer, as in `NNNNNNNNXXXX`.
    type: array
    items: {type: string, pattern: "^(name|[NX]*)$", x-pattern: "is neither `name` nor a pattern of N and X"}
    maxItems: 2
    default: []
  extra:
    description: >-
      Further options for a program, as in `extra: {hisat2: --very-sensitive}`. The keys are `fastqc`, `cutadapt`,
      `trimmomatic`, `hisat2`, `hisat2_index`, `star`, `star_index`, `salmon`, `salmon_index`, `markdup`, `rseqc` (its
      infer_experiment.py) and `multiqc`.
    type: object
    properties:
      fastqc: {description: For FastQC., type: string, default: ""}
      cutadapt: {description: For Cutadapt., type: string, default: ""}
      trimmomatic: {description: For Trimmomatic (options; its steps have their own key)., type: string, default: ""}
      hisat2: {description: For hisat2., type: string, default: ""}
      hisat2_index: {description: For hisat2-build., type: string, default: ""}
      star: {description: For STAR's alignment., type: string, default: ""}
      star_index: {description: For STAR's genomeGenerate., type: string, default: ""}
      salmon: {description: For salmon quant., type: string, default: ""}
      salmon_index: {description: For salmon index., type: string, default: ""}
      markdup: {description: For samtools markdup., type: string, default: ""}
      rseqc: {description: For infer_experiment.py., type: string, default: ""}
      multiqc: {description: For MultiQC., type: string, default: ""}
    default: {}
  min_aligned:
    description: The run stops if a smaller share of a sample's reads align.
    type: number
    minimum: 0
    maximum: 1
    default: 0.05
  count_from:
    description: Count the aligned reads (`bam`) or all trimmed reads (`fastq`).
    enum: [bam, fastq]
    default: bam
  overlap_once: {description: A k-mer that both mates hold counts once., type: boolean, default: true}
  primary_only: {description: Count primary alignments only., type: boolean, default: true}
  keep_duplicates: {description: Count reads that SAMtools marks as duplicates in the targets' k-mers., type: boolean, default: true}
  keep_multimappers: {description: Count reads that align in several places., type: boolean, default: true}
  fragment_length:
    description: The mean fragment length to assume for single-end reads. For pairs it is measured.
    type: integer
    minimum: 30
    maximum: 1000
    default: 200
  min_fragments:
    description: A target with fewer usable fragments is too thin to test.
    type: integer
    minimum: 20
    default: 100
  fdr:
    description: The false discovery rate of the verdicts.
    type: number
    exclusiveMinimum: 0
    maximum: 0.5
    default: 0.05
  clustering: {description: Cluster the targets' k-mers as the VAE-GMM paper does., type: boolean, default: true}
  clusters:
    description: The number of VAE-GMM clusters. With `null`, BIC chooses from 2 to 30.
    type: [integer, "null"]
    minimum: 2
    maximum: 5000
    default: 20
  latent_dimensions:
    description: The VAE's latent dimensions.
    type: integer
    minimum: 1
    maximum: 32
    default: 2
  vae_schedule:
    description: "`fast`, or `paper` for the authors' 100 epochs from random weights."
    enum: [fast, paper]
    default: fast
  baselines: {description: Cluster with the paper's four baselines too., type: boolean, default: true}
  umap: {description: Draw the latent space with UMAP., type: boolean, default: true}
  model_genes:
    description: The model of read starts, which corrects the targets' coverage, learns from the targets and further well-covered genes, up to this many in all.
    type: integer
    minimum: 0
    maximum: 2000
    default: 30
  networks:
    description: Networks to average in that model. With 0, it is linear. A network helps only where those genes have many reads at each base.
    type: integer
    minimum: 0
    maximum: 20
    default: 0
