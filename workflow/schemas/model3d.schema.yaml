$schema: https://json-schema.org/draft/2020-12/schema
description: Build a coarse-grained 3D model of each RNA.
type: object
additionalProperties: false
properties:
  inputs:
    description: Files or folders of RNAs. One that comes with a secondary structure keeps it.
    type: array
    items: {type: string}
    minItems: 1
    x-input: rnas
    default: []
  alignments:
    description: Stockholm or aligned FASTA files, one alignment each. An RNA that is a row of one is folded with its homologues.
    type: array
    items: {type: string}
    x-input: alignments
    default: []
  templates:
    description: Solved structures (PDB or mmCIF). The one that aligns best to an RNA, if any does well, guides its model.
    type: array
    items: {type: string}
    x-input: coordinates
    default: []
  natives:
    description: Solved structures to score the models against, each in a file named after its RNA. They never guide a model.
    type: array
    items: {type: string}
    x-input: coordinates
    default: []
  network:
    description: "`bundled`, a network from `fit_geometry`, or `none` to build from the secondary structure alone."
    type: string
    x-input: network
    x-words: [bundled, none]
    default: bundled
  fold_model: {description: "A model from `train` or `fit_loop` for the secondary structure, in place of the bundled one.", type: [string, "null"], x-input: model, default: null}
  starts: {description: "Starts for each RNA, of which the best is kept.", type: integer, minimum: 1, maximum: 1000, default: 8}
  device: {description: "Where the geometry network runs: `cpu` or `gpu`.", enum: [cpu, gpu], default: cpu}
