$schema: https://json-schema.org/draft/2020-12/schema
description: >-
  Simulate RNA-seq reads with known bias. Each bias is the fold change from the 10th to the 90th percentile of its
  cause within a typical transcript, and 1 is none.
type: object
additionalProperties: false
properties:
  transcripts:
    description: A FASTA to draw reads from. Unset, a genome is made up, and written with its annotation.
    type: [string, "null"]
    default: null
  genes: {description: Genes in a made-up genome., type: integer, minimum: 1, maximum: 10000, default: 4}
  isoforms: {description: The most isoforms that a made-up gene has., type: integer, minimum: 1, maximum: 6, default: 1}
  abundance_spread:
    description: Abundances are log-normal, with this fold as their standard deviation. With 1, all are equal.
    type: number
    minimum: 1
    maximum: 100
    default: 1
  batches:
    description: Batches of samples with the same abundances. Bias falls from full in the first to none in the last.
    type: integer
    minimum: 1
    maximum: 20
    default: 1
  replicates: {description: Samples in each batch., type: integer, minimum: 1, maximum: 100, default: 1}
  gc: {description: Bias by a fragment's GC content., type: number, minimum: 0.001, maximum: 1000, default: 1}
  structure: {description: Bias by how stably a fragment's 50-mers fold., type: number, minimum: 0.001, maximum: 1000, default: 1}
  hexamer: {description: Bias by the six bases at each end., type: number, minimum: 0.001, maximum: 1000, default: 1}
  three_prime: {description: Bias towards the 3' end., type: number, minimum: 0.001, maximum: 1000, default: 1}
  form:
    description: >-
      `linear`, or `irregular`: GC peaks at 60%, a fragment's most stable 50-mer counts, each hexamer has a
      preference of its own, and reads fall off with the distance from the 3' end.
    enum: [linear, irregular]
    default: linear
  duplicates: {description: The share of fragments that are PCR copies., type: number, minimum: 0, maximum: 0.95, default: 0}
  coverage: {description: Read bases for each base of the transcripts., type: number, exclusiveMinimum: 0, default: 100}
  read_length: {description: Bases in a read., type: integer, minimum: 20, maximum: 1000, default: 100}
  fragment_length: {description: The mean length of a fragment., type: integer, minimum: 30, maximum: 1000, default: 200}
  paired: {description: Sequence both ends., type: boolean, default: true}
  strandedness:
    description: How first reads run, `forward`, `reverse` or `unstranded`.
    enum: [forward, reverse, unstranded]
    default: reverse
  error_rate: {description: The share of bases that are misread., type: number, minimum: 0, maximum: 0.5, default: 0.001}
