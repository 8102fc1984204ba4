$schema: https://json-schema.org/draft/2020-12/schema
description: Build training, validation and test sets that do not leak.
type: object
additionalProperties: false
properties:
  inputs:
    description: Files, folders or URLs, in any format that `fold` reads. An entry is a path, or a mapping of the keys below.
    type: array
    minItems: 1
    default: []
    items:
      type: object
      x-short: path
      properties:
        path: {description: "A file, a folder, or a URL of a file or a ZIP archive.", type: string, minLength: 1, x-input: rnas, x-url: true, default: ""}
        style:
          description: >-
            `core` if the structures hold only conserved pairs, else `complete`. Unset, a table's `style` column decides; a
            Stockholm consensus is core, and anything else complete.
          enum: [core, complete, null]
          default: null
        sha256: {description: The digest that a download must have., type: [string, "null"], pattern: "^[0-9a-fA-F]{64}$", default: null}
  holdout:
    description: Files or folders of RNAs that nothing in the result may resemble.
    type: array
    items: {type: string}
    x-input: rnas
    default: []
  min_length: {description: Shorter RNAs are dropped., type: integer, minimum: 1, default: 15}
  max_length: {description: Longer RNAs are dropped., type: integer, minimum: 1, maximum: 100000, default: 1000}
  max_ambiguous: {description: "RNAs with a larger share of bases other than A, C, G and U are dropped.", type: number, minimum: 0, maximum: 1, default: 0.05}
  identity: {description: "RNAs this alike are similar, to CD-HIT-EST, BLASTN and the audit.", type: number, minimum: 0.8, maximum: 1, default: 0.8}
  keep:
    description: Keep one `representative` of each CD-HIT cluster, or `all` its members.
    enum: [representative, all]
    default: representative
  sample: {description: The share of the RNAs to keep at random., type: number, exclusiveMinimum: 0, maximum: 1, default: 1}
  split:
    description: >-
      What stays on one side: a `cluster` of similar RNAs, or a `family`. `stream` only filters and splits at random, in
      constant memory, and does leak.
    enum: [cluster, family, stream]
    default: cluster
  shares:
    description: The sizes of the training, validation and test sets.
    type: array
    items: {type: number, minimum: 0}
    minItems: 3
    maxItems: 3
    default: [0.7, 0.2, 0.1]
