$schema: https://json-schema.org/draft/2020-12/schema
description: Build an all-atom 3D model of each RNA.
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
    description: Your own solved structures (PDB or mmCIF), searched for templates and motifs together with the library.
    type: array
    items: {type: string}
    x-input: coordinates
    default: []
  library: {description: Search the bundled library of PDB chains for templates and motifs., type: boolean, default: true}
  templates_before:
    description: Use only those chains of the library that the PDB released before this day, as YYYY-MM-DD.
    type: [string, "null"]
    pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
    x-pattern: is not a day such as 2021-01-01
    default: null
  exclude:
    description: PDB entries (1EVV) or chains (1EVV_A) of the library that must not be used.
    type: array
    items: {type: string}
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
  models: {description: "Ranked models to write for each RNA.", type: integer, minimum: 1, maximum: 100, default: 1}
  starts: {description: "Starts for each RNA, of which the best are kept. There are at least as many as `models`.", type: integer, minimum: 1, maximum: 1000, default: 8}
  device: {description: "Where the geometry network runs: `cpu` or `gpu`.", enum: [cpu, gpu], default: cpu}
