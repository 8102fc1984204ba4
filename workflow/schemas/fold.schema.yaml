$schema: https://json-schema.org/draft/2020-12/schema
description: Predict secondary structures and ensembles.
type: object
additionalProperties: false
properties:
  inputs:
    description: >-
      Files or folders of RNAs, plain or compressed: FASTA, pasted text, tables, GenBank, EMBL, FASTQ, alignments,
      structure files, or probing data that holds its sequence.
    type: array
    items: {type: string}
    minItems: 1
    x-input: rnas
    default: []
  method:
    description: "`tvae` (the network, with known families), `loop` (the loop model alone) or `vienna` (ViennaRNA)."
    enum: [tvae, loop, vienna]
    default: tvae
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
    description: Structure files to write too, of `dbn` (dot-bracket), `ct` and `bpseq`.
    type: array
    items: {enum: [dbn, ct, bpseq]}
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
