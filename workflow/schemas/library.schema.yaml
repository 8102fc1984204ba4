$schema: https://json-schema.org/draft/2020-12/schema
description: Give a model new families, from a newer Rfam or your own RNAs, without training it again.
type: object
additionalProperties: false
properties:
  alignments:
    description: Stockholm files with an `SS_cons` line in each alignment, such as Rfam's seed file, or folders of them.
    type: array
    items: {type: string}
    x-input: alignments
    default: []
  structures:
    description: >-
      Known structures that are not aligned. Each joins the family that it matches, else the one that its `family` names.
      A `style` of `core` marks partial labels.
    type: array
    items: {type: string}
    x-input: rnas
    default: []
  model:
    description: The TVAE whose network is kept, `bundled` or one from `train`.
    type: string
    x-input: model
    x-words: [bundled]
    default: bundled
  keep_families:
    description: Keep the model's own families too. An alignment replaces the model's of the same accession or name.
    type: boolean
    default: true
