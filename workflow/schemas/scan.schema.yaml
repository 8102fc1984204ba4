$schema: https://json-schema.org/draft/2020-12/schema
description: Find RNA families, and stretches that are more structured than chance, in genomes or transcriptomes.
type: object
additionalProperties: false
properties:
  inputs:
    description: Files or folders of DNA or RNA sequences of any length, plain or compressed, in any format that `fold` reads.
    type: array
    items: {type: string}
    minItems: 1
    x-input: rnas
    default: []
  strand:
    description: Search `both` strands, as for a genome, or only the `given` one, as for transcripts.
    enum: [both, given]
    default: both
  evalue:
    description: The largest E-value of a hit. It is the number of chance hits to expect in the whole search.
    type: number
    exclusiveMinimum: 0
    maximum: 1000
    default: 0.1
  gathering:
    description: Also ask of a hit its family's gathering threshold, which keeps out repeats that descend from the family.
    type: boolean
    default: true
  model:
    description: A model from `library` or `train`, in place of the bundled one. Its families are searched for, and it folds the hits.
    type: [string, "null"]
    x-input: model
    default: null
  families:
    description: Stockholm or structure files of your own families, to search for too.
    type: array
    items: {type: string}
    x-input: train
    default: []
  structured:
    description: Also find stretches that are more structured than their dinucleotide shuffles. This takes far longer than the search.
    type: boolean
    default: false
  fdr:
    description: The false discovery rate among the windows that form structured stretches.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.05
  window:
    description: The bases in each window that is compared with its shuffles.
    type: integer
    minimum: 30
    maximum: 1000
    default: 120
  step:
    description: The bases from the start of one window to that of the next.
    type: integer
    minimum: 1
    maximum: 1000
    default: 30
  shuffles:
    description: Shuffles of each window.
    type: integer
    minimum: 20
    maximum: 10000
    default: 100
  report:
    description: Write the HTML report.
    type: boolean
    default: true
  shard_bases:
    description: The workflow starts one job for each this many bases. Long sequences are divided at every 100,000.
    type: integer
    minimum: 1
    default: 5000000
  threads:
    description: Cores for each of those jobs.
    type: integer
    minimum: 1
    default: 4
