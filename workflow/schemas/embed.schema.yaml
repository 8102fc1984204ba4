$schema: https://json-schema.org/draft/2020-12/schema
description: Write a language model's features of RNAs, with their nearest neighbours and a map.
type: object
additionalProperties: false
properties:
  inputs:
    description: Files or folders of RNAs. Those that name families also test how well the features tell families apart.
    type: array
    items: {type: string}
    minItems: 1
    x-input: rnas
    default: []
  encoder:
    description: "`bundled`, `pretrain` or its file, `structrfm` from the hub or its folder, or RNA-FM's .pth file."
    type: string
    x-input: encoder
    x-words: [bundled, structrfm]
    default: bundled
  features:
    description: "Which of `bases` and `matrix` to write, besides the classification and mean features."
    type: array
    items: {enum: [bases, matrix]}
    default: [bases]
  neighbours: {description: "How many of its nearest neighbours to list for each RNA.", type: integer, minimum: 0, maximum: 100, default: 5}
  map: {description: "Draw a UMAP of up to 4,000 of the RNAs, which takes half a minute.", type: boolean, default: true}
  long_rnas:
    description: "For RNAs beyond the encoder's window: `overlapping` or `adjacent` windows, or `truncate` to the first."
    enum: [overlapping, adjacent, truncate]
    default: overlapping
  valid:
    description: Known structures that choose an attention head and threshold. With them, each input gets a structure from that head.
    type: array
    items: {type: string}
    x-input: valid
    default: []
  device: {description: "`cpu` or `gpu`.", enum: [cpu, gpu], default: cpu}
