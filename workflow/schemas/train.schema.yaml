$schema: https://json-schema.org/draft/2020-12/schema
description: Train a TVAE, with homology profiles, on known structures.
type: object
additionalProperties: false
properties:
  data:
    description: Files or folders of known structures. `curate` stands for its training set. A `style` of `core` marks partial labels.
    type: array
    items: {type: string}
    minItems: 1
    x-input: train
    default: []
  weights:
    description: How much an RNA of each entry of `data` counts. Unset, all count 1.
    type: array
    items: {type: number, exclusiveMinimum: 0}
    default: []
  valid:
    description: >-
      Sets that choose the checkpoint, calibration and thresholds, each counting the same. Unset, they are `curate`'s
      validation set if the data is `curate`, and else a tenth of the families.
    type: array
    items: {type: string}
    x-input: valid
    default: []
  profile_data:
    description: Known structures that join the model's profiles after validation, and that the network does not learn from.
    type: array
    items: {type: string}
    x-input: rnas
    default: []
  start_from:
    description: A model to fine-tune, or `bundled`. It brings its architecture, loop model and profiles.
    type: [string, "null"]
    x-input: model
    x-words: [bundled]
    default: null
  embedding:
    description: "The network's input: `one-hot` alone, or with a frozen [encoder](embed.md#encoders)'s per-base feature."
    type: string
    x-input: encoder
    x-words: [one-hot, bundled, structrfm]
    default: one-hot
  max_length: {description: "Longer RNAs are left out, and counted in the report.", type: integer, minimum: 10, maximum: 2000, default: 512}
  homology: {description: Build and use homology profiles., type: boolean, default: true}
  loop_model: {description: "Use the loop model's probabilities. Without them, every pair is a candidate.", type: boolean, default: true}
  loop_parameters: {description: "A loop model from `fit_loop`, in place of the bundled one.", type: [string, "null"], x-input: model, default: null}
  candidates: {description: "Score the `supported` pairs, or `all`, as the paper does.", enum: [supported, all], default: supported}
  width: {description: The size of a base's state., type: integer, minimum: 4, default: 64}
  pair_width: {description: The size of a pair's state., type: integer, minimum: 2, default: 32}
  heads: {description: Attention heads., type: integer, minimum: 1, default: 4}
  encoder_layers: {description: Layers of the encoder., type: integer, minimum: 1, default: 4}
  decoder_layers: {description: Layers of the decoder., type: integer, minimum: 1, default: 2}
  decoder_width: {description: The size of a base's state in the decoder., type: integer, minimum: 4, default: 32}
  latent_width: {description: Latent dimensions for each base., type: integer, minimum: 1, default: 4}
  span: {description: The farthest that a base attends., type: integer, minimum: 1, default: 12}
  span_growth: {description: "Base i attends no farther than 1 + i times this.", type: number, exclusiveMinimum: 0, default: 4}
  dropout: {description: The share of bases hidden and of updates dropped in training., type: number, minimum: 0, exclusiveMaximum: 1, default: 0.2}
  conditional:
    description: Infer the latent variable from the true structure in training. The paper infers it from the sequence.
    type: boolean
    default: true
  messages: {description: Pass messages along helices and from pairs to bases., type: boolean, default: true}
  crossing:
    description: Also predict whether each pair is part of a pseudoknot. Without that, rival helices may be merged into a false knot.
    type: boolean
    default: true
  loss: {description: "A `softmax` for each base, or the paper's `mae` for each pair.", enum: [softmax, mae], default: softmax}
  alpha: {description: The weight of the reconstruction loss., type: number, minimum: 0, default: 1}
  beta: {description: The weight of the KL divergence. 0 turns it off., type: number, minimum: 0, default: 1}
  steps: {description: Steps of the optimiser., type: integer, minimum: 0, default: 2000}
  batch_bases: {description: "Bases in a step, for each process.", type: integer, minimum: 1, default: 2000}
  optimiser: {description: "`muon` for the layers' matrices with AdamW for the rest, or `adamw` for all.", enum: [muon, adamw], default: muon}
  learning_rate:
    description: The peak step size. Unset, it is 0.008, or 0.001 with `start_from`.
    type: [number, "null"]
    exclusiveMinimum: 0
    default: null
  weight_decay: {description: Decoupled weight decay., type: number, minimum: 0, default: 0.1}
  validate_every: {description: "Steps between validations, each of which saves a checkpoint.", type: integer, minimum: 1, default: 250}
  patience: {description: Stop after this many validations without a new best., type: [integer, "null"], minimum: 1, default: 8}
  device: {description: "`cpu`, or `gpu` with mixed precision.", enum: [cpu, gpu], default: cpu}
  processes: {description: "GPUs or CPU cores to train on, on one machine. More than one run under torchrun.", type: integer, minimum: 1, default: 1}
  ablations:
    description: Further models, each with the keys below changed.
    type: array
    default: []
    items:
      type: object
      properties:
        alpha: {description: As above., type: [number, "null"], minimum: 0, default: null}
        beta: {description: As above., type: [number, "null"], minimum: 0, default: null}
        embedding:
          description: As above.
          type: [string, "null"]
          x-input: encoder
          x-words: [one-hot, bundled, structrfm]
          default: null
        homology: {description: As above., type: [boolean, "null"], default: null}
        loop_model: {description: As above., type: [boolean, "null"], default: null}
  compress: {description: "Also distil a student, and make a pruned model with 8-bit weights.", type: boolean, default: false}
  student_layers: {description: The student's encoder layers., type: integer, minimum: 1, default: 2}
  student_width: {description: The size of a base's state in the student., type: integer, minimum: 4, multipleOf: 2, default: 24}
  student_steps: {description: "The student's steps. Unset, as `steps`, and at least 2,000 with `start_from`.", type: [integer, "null"], minimum: 1, default: null}
  prune: {description: The share of each matrix's weights to remove., type: number, minimum: 0, exclusiveMaximum: 1, default: 0.3}
