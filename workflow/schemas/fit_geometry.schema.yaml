$schema: https://json-schema.org/draft/2020-12/schema
description: Train the geometry network of `model3d` on solved structures.
type: object
additionalProperties: false
properties:
  data:
    description: PDB or mmCIF files, folders of them, or chains packed in an .npz file.
    type: array
    items: {type: string}
    minItems: 1
    x-input: coordinates
    default: []
  valid:
    description: The chains that choose the checkpoint. Without them, whole clusters of `data` do.
    type: array
    items: {type: string}
    x-input: coordinates
    default: []
  fold_model: {description: "A model from `train` or `fit_loop` to predict the chains' pairs, in place of the bundled one.", type: [string, "null"], x-input: model, default: null}
  encoder:
    description: The [encoder](embed.md#encoders) whose matrix feature the network reads, or `none`.
    type: string
    x-input: encoder
    x-words: [none, bundled, structrfm]
    default: bundled
  width: {description: The size of a pair's state., type: integer, minimum: 4, multipleOf: 2, default: 32}
  blocks: {description: Blocks of the network., type: integer, minimum: 1, default: 5}
  crop: {description: A longer chain gives a random stretch of this length each time that it is drawn., type: integer, minimum: 16, default: 128}
  batch_pairs: {description: "Pairs of residues in a step, which takes up to eight chains.", type: integer, minimum: 1, default: 8000}
  steps: {description: Steps of the optimiser., type: integer, minimum: 1, default: 1200}
  learning_rate: {description: The peak step size., type: number, exclusiveMinimum: 0, default: 0.01}
  weight_decay: {description: Decoupled weight decay., type: number, minimum: 0, default: 0.1}
  validate_every: {description: "Steps between validations, each of which saves a checkpoint.", type: integer, minimum: 1, default: 200}
  patience: {description: Stop after this many validations without a new best., type: [integer, "null"], minimum: 1, default: null}
  device: {description: "`cpu`, or `gpu` with mixed precision.", enum: [cpu, gpu], default: cpu}
  processes: {description: "GPUs or CPU cores to train on, on one machine. More than one run under torchrun.", type: integer, minimum: 1, default: 1}
