$schema: https://json-schema.org/draft/2020-12/schema
description: Each section that is present runs.
type: object
additionalProperties: false
properties:
  seed:
    description: Seed of every random draw. The same config and seed give the same tables.
    type: integer
    minimum: 0
    maximum: 2147483647
    default: 0
  curate:
    $ref: curate.schema.yaml
  annotate:
    $ref: annotate.schema.yaml
  pretrain:
    $ref: pretrain.schema.yaml
  embed:
    $ref: embed.schema.yaml
  tasks:
    $ref: tasks.schema.yaml
  fit_loop:
    $ref: fit_loop.schema.yaml
  train:
    $ref: train.schema.yaml
  library:
    $ref: library.schema.yaml
  fold:
    $ref: fold.schema.yaml
  scan:
    $ref: scan.schema.yaml
  consensus:
    $ref: consensus.schema.yaml
  evaluate:
    $ref: evaluate.schema.yaml
  fit_geometry:
    $ref: fit_geometry.schema.yaml
  model3d:
    $ref: model3d.schema.yaml
  bias:
    $ref: bias.schema.yaml
