$schema: https://json-schema.org/draft/2020-12/schema
description: Score predictors against known structures, and test their differences.
type: object
additionalProperties: false
properties:
  references:
    description: Files or folders of known structures. `curate` stands for its test set.
    type: array
    items: {type: string}
    minItems: 1
    x-input: test
    default: []
  predictors:
    description: Methods of `fold`, `vienna_mfe`, models, or files or folders of another tool's predictions.
    type: array
    minItems: 1
    default: [tvae, vienna_mfe]
    items:
      type: object
      x-short: source
      properties:
        source: {description: One of those., type: string, minLength: 1, x-input: predictions, x-words: [tvae, loop, vienna, vienna_mfe], default: ""}
        name: {description: What to call it., type: [string, "null"], default: null}
  training:
    description: The RNAs that a predictor learnt from, to score by identity to them. With references from `curate`, its training set.
    type: array
    items: {type: string}
    x-input: train
    default: []
  style:
    description: The style in which our models predict, `complete` or `core`. Unset, it is each reference's `style`, else complete.
    enum: [complete, core, null]
    default: null
  slip:
    description: Also accept a pair that is off by one base at one end.
    type: boolean
    default: false
