$schema: https://json-schema.org/draft/2020-12/schema
description: Label RNAs with MUSES, a weighted ensemble of predictors.
type: object
additionalProperties: false
properties:
  inputs:
    description: Files or folders of RNAs. `curate` stands for its training set.
    type: array
    items: {type: string}
    minItems: 1
    x-input: train
    default: []
  members:
    description: The predictors. An entry is a source, or a mapping of the keys below.
    type: array
    minItems: 1
    maxItems: 6
    default: [{source: vienna, weight: 0.2}, {source: loop, weight: 0}, {source: tvae, weight: 0.8}]
    items:
      type: object
      x-short: source
      properties:
        source:
          description: "A method of `fold`, a model, `contrafold`, `bpfold`, or a file or folder of another tool's predictions."
          type: string
          minLength: 1
          x-input: predictions
          x-words: [vienna, loop, tvae, contrafold, bpfold]
          default: ""
        name: {description: What to call it., type: [string, "null"], default: null}
        weight: {description: Its weight in the sum., type: number, minimum: 0, default: 1}
  gamma: {description: MEA's weight on paired bases., type: number, exclusiveMinimum: 0, maximum: 100, default: 0.75}
  valid:
    description: Known structures on which to search for the weights and `gamma`, in place of those given. Each entry counts the same.
    type: array
    items: {type: string}
    x-input: valid
    default: []
  bpfold_checkpoints: {description: The folder of BPfold's weights., type: [string, "null"], x-input: checkpoints, default: null}
  shard_bases: {description: The workflow starts one job for each this many bases., type: integer, minimum: 1, default: 2000000}
