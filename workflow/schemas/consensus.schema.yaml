$schema: https://json-schema.org/draft/2020-12/schema
description: Fold related RNAs together, align them by structure, and test their pairs for covariation.
type: object
additionalProperties: false
properties:
  inputs:
    description: >-
      Files or folders of related RNAs, aligned or not. A set is a file, an alignment within a file, or the rows of a
      table that share a `family`.
    type: array
    items: {type: string}
    minItems: 1
    x-input: rnas
    default: []
  keep_alignment:
    description: Keep each given alignment just as it is. Otherwise it is evidence, and may be changed.
    type: boolean
    default: false
  search:
    description: Genomes or transcripts in which to find more relatives of each set. Then one RNA is enough for a set.
    type: array
    items: {type: string}
    x-input: rnas
    default: []
  evalue:
    description: The largest E-value of a relative that the search adds.
    type: number
    exclusiveMinimum: 0
    maximum: 10
    default: 0.01
  style:
    description: Predict each member's `complete` structure, or only the conserved `core`, as Rfam labels it.
    enum: [complete, core]
    default: complete
  reactivities:
    description: Probing data of some members, as for `fold`. It informs the other members too.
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
    description: Hard constraints on some members, as for `fold`.
    type: array
    items: {type: string}
    x-input: constraints
    default: []
  model:
    description: A model from `library` or `train`, whose known families count in place of the bundled ones.
    type: [string, "null"]
    x-input: model
    default: null
  families:
    description: Stockholm or structure files of your own families, to add to the model's.
    type: array
    items: {type: string}
    x-input: train
    default: []
  report:
    description: Write the HTML report.
    type: boolean
    default: true
  threads:
    description: Cores for the job.
    type: integer
    minimum: 1
    default: 4
