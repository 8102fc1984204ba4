$schema: https://json-schema.org/draft/2020-12/schema
description: Predict secondary structures and ensembles.
type: object
additionalProperties: false
properties:
  inputs:
    description: >-
      Files or folders of RNAs, plain or compressed: FASTA, pasted text, tables, GenBank, EMBL, FASTQ, alignments,
      structure files, or probing data that holds its sequence. Two strands are written A&B. The command also takes a
      sequence itself, and - for standard input.
    type: array
    items: {type: string}
    minItems: 1
    x-input: rnas
    default: []
  method:
    description: >-
      `tvae` (the network, with known families), `loop` (the loop model alone) or `vienna` (ViennaRNA). `auto` is `tvae`,
      or `vienna` for two strands and for conditions that only it can honour.
    enum: [auto, tvae, loop, vienna]
    default: auto
  model:
    description: A model from `library`, `train` or `fit_loop`, in place of the bundled one. It brings its own method.
    type: [string, "null"]
    x-input: model
    default: null
  families:
    description: Stockholm or structure files of your own families, to add to the model's.
    type: array
    items: {type: string}
    x-input: train
    default: []
  style:
    description: Predict `complete` structures, as in the PDB, or only a family's conserved `core`, as Rfam labels them.
    enum: [complete, core]
    default: complete
  samples:
    description: Structures to draw from each RNA's ensemble.
    type: integer
    minimum: 0
    maximum: 100000
    default: 20
  reactivities:
    description: >-
      .shape or .map files, ShapeMapper's or RNA Framework's output, tables with a `reactivity` column, or folders of them.
      Each names its RNA or is named after it.
    type: array
    items: {type: string}
    x-input: reactivities
    default: []
  probe:
    description: What the reactivities measure, `shape` or `dms`.
    enum: [shape, dms]
    default: shape
  rescale_reactivities:
    description: Normalise reactivities that are far from the usual scale, such as raw mutation rates.
    type: boolean
    default: true
  constraints:
    description: >-
      Files of hard constraints, each below a >id line: x unpaired, | paired, brackets for forced pairs, . free.
    type: array
    items: {type: string}
    x-input: constraints
    default: []
  temperature: {description: "In °C.", type: number, minimum: 0, maximum: 100, default: 37}
  salt: {description: "The concentration of monovalent salt, in mol/L.", type: number, minimum: 0.001, maximum: 5, default: 1.021}
  circular: {description: The RNAs are circles., type: boolean, default: false}
  g_quadruplexes: {description: "Allow G-quadruplexes, whose Gs are marked + in the structure.", type: boolean, default: false}
  accessibility:
    description: Write the probability that each stretch of this many bases is wholly unpaired. 0 writes none.
    type: integer
    minimum: 0
    maximum: 200
    default: 0
  accessibility_window: {description: "Accessibility is averaged over windows of this many bases, as with RNAplfold's -W.", type: integer, minimum: 10, maximum: 2000, default: 200}
  accessibility_span:
    description: The widest pair in those windows, as with RNAplfold's -L. Unset, it is three quarters of a window, or all of an RNA that fits one.
    type: [integer, "null"]
    minimum: 5
    default: null
  variants:
    description: >-
      Variants to compare with their RNA, such as C51U, 51del, 51_52insAC or C51U+G20A, or `all` for every single substitution.
      With several RNAs, write ID:C51U.
    type: array
    items: {type: string}
    default: []
  variant_tables:
    description: Tables of more variants, with the columns `id` and `variant`.
    type: array
    items: {type: string}
    x-input: variants
    default: []
  rank_variants: {description: "Rank each variant among the single substitutions, all of which must then be folded.", type: boolean, default: true}
  other_reactivities:
    description: Reactivities under a second condition, such as with a ligand. Each RNA that has them is compared with itself under `reactivities`.
    type: array
    items: {type: string}
    x-input: reactivities
    default: []
  decoder:
    description: >-
      `gha` (GHA-Pairing; pairs may cross), `mea` (maximum expected accuracy; nested), or `auto` for the one that did
      better on the method's validation data.
    enum: [auto, gha, mea]
    default: auto
  phi:
    description: >-
      The log-odds that GHA-Pairing asks of a pair. Unset, `tvae` takes for each RNA the one with the best expected F1, and
      other methods the one chosen on validation data.
    type: [number, "null"]
    minimum: -9
    maximum: 30
    default: null
  gamma:
    description: MEA's weight on paired bases; more gives more pairs. Unset, it is the one chosen on validation data.
    type: [number, "null"]
    exclusiveMinimum: 0
    maximum: 100
    default: null
  window:
    description: Longer RNAs are folded in overlapping windows of this many bases, and no pair outside a known family spans more.
    type: integer
    minimum: 50
    maximum: 5000
    default: 1000
  min_probability:
    description: The least probability of a pair listed in pairs.tsv.
    type: number
    minimum: 0.001
    maximum: 1
    default: 0.01
  export:
    description: Files to write too, of `dbn` (dot-bracket), `ct`, `bpseq` and `svg` (drawings).
    type: array
    items: {enum: [dbn, ct, bpseq, svg]}
    default: []
  report:
    description: Write the HTML report.
    type: boolean
    default: true
  shard_bases:
    description: The workflow starts one job for each this many bases.
    type: integer
    minimum: 1
    default: 2000000
  device: {description: "Where TVAE's network runs: `cpu` or `gpu`.", enum: [cpu, gpu], default: cpu}
  threads:
    description: Cores for each of those jobs.
    type: integer
    minimum: 1
    default: 4
