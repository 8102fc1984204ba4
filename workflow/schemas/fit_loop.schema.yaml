$schema: https://json-schema.org/draft/2020-12/schema
description: Fit the loop model to known structures.
type: object
additionalProperties: false
properties:
  data:
    description: Files or folders of RNAs with structures. A `style` column of `core` marks labels that leave pairs out.
    type: array
    items: {type: string}
    minItems: 1
    x-input: train
    default: []
  shares:
    description: How often to draw from each entry of `data`. Unset, it goes by their sizes.
    type: array
    items: {type: number, exclusiveMinimum: 0}
    default: []
  valid:
    description: Sets on which to choose the decoder and its threshold. Unset, a tenth of `data` is held out.
    type: array
    items: {type: string}
    x-input: valid
    default: []
  probing:
    description: Tables with a structure and a `reactivity` column, to fit how SHAPE counts. Unset, the bundled curve is kept.
    type: array
    items: {type: string}
    x-input: rnas
    default: []
  dms:
    description: Such tables of DMS data, to fit how it counts at each kind of base. Unset, the bundled curves are kept.
    type: array
    items: {type: string}
    x-input: rnas
    default: []
  steps:
    description: Steps of the optimiser.
    type: integer
    minimum: 1
    default: 2000
  batch_size:
    description: RNAs in each step.
    type: integer
    minimum: 1
    default: 48
  learning_rate:
    description: Adam's first step size, which falls to zero.
    type: number
    exclusiveMinimum: 0
    maximum: 0.5
    default: 0.05
  penalty:
    description: Weight of the L2 penalty.
    type: number
    minimum: 0
    default: 0.001
  max_length:
    description: Longer RNAs are left out of the fit, and counted in the report.
    type: integer
    minimum: 10
    maximum: 2000
    default: 512
  min_paired:
    description: RNAs with a smaller share of paired bases are left out likewise, as their labels are mostly incomplete.
    type: number
    minimum: 0
    maximum: 1
    default: 0.4
