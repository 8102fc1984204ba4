$schema: https://json-schema.org/draft/2020-12/schema
description: Pre-train a language model with structure-guided masking.
type: object
additionalProperties: false
properties:
  data:
    description: Files or folders of RNAs with structures, such as `annotate`. RNAs without one get the plain mask.
    type: array
    items: {type: string}
    minItems: 1
    x-input: rnas
    default: []
  valid:
    description: RNAs that choose the checkpoint. Unset, one sequence in 30 is set aside, up to 1,000.
    type: array
    items: {type: string}
    x-input: valid
    default: []
  exclude:
    description: RNAs whose sequences must not be trained on, such as later test sets.
    type: array
    items: {type: string}
    x-input: test
    default: []
  start_from:
    description: "`bundled`, or a file from `pretrain`, to train further. It keeps its own sizes and inputs."
    type: [string, "null"]
    x-input: encoder
    x-words: [bundled]
    default: null
  masking: {description: "`sgmlm`, or plain `mlm` as the ablation.", enum: [sgmlm, mlm], default: sgmlm}
  objectives:
    description: "What the encoder learns: to recover masked bases (`masking`), to bring relatives together (`families`), and to attend to each base's partner (`pairs`)."
    type: array
    items: {enum: [masking, families, pairs]}
    minItems: 1
    uniqueItems: true
    default: [masking, families, pairs]
  simulated_share: {description: "With `families`, the share of each batch that is simulated families, which cannot be learnt by heart.", type: number, minimum: 0, maximum: 1, default: 0.4}
  pairing_input: {description: "Give the encoder the loop model's pair probabilities, computed from the masked sequence.", type: boolean, default: true}
  output_width: {description: "The features of a base, made by a last, widening layer. With 0 there is none, and they are `width`.", type: integer, minimum: 0, default: 256}
  layers: {description: Transformer layers., type: integer, minimum: 1, default: 4}
  width: {description: The size of a base's state. It must be a multiple of twice `heads`., type: integer, minimum: 2, default: 96}
  heads: {description: Attention heads in each layer., type: integer, minimum: 1, default: 3}
  convolution: {description: "The bases that each layer's convolution spans, or 0 for none, as in BERT.", enum: [0, 3, 5, 7, 9, 11], type: integer, default: 7}
  max_length: {description: The encoder's window. A longer RNA gives a random stretch each time that it is drawn., type: integer, minimum: 16, maximum: 4096, default: 512}
  steps: {description: Steps of the optimiser., type: integer, minimum: 1, default: 3000}
  batch: {description: "RNAs in a step, over all the processes.", type: integer, minimum: 1, default: 24}
  optimiser: {description: "`muon` for the layers' matrices with AdamW for the rest, or `adamw` for all.", enum: [muon, adamw], default: muon}
  learning_rate: {description: The peak step size., type: number, exclusiveMinimum: 0, default: 0.008}
  weight_decay: {description: Decoupled weight decay., type: number, minimum: 0, default: 0.01}
  validate_every: {description: "Steps between validations, each of which saves a checkpoint.", type: integer, minimum: 1, default: 500}
  patience: {description: Stop after this many validations without a new best., type: [integer, "null"], minimum: 1, default: null}
  device: {description: "`cpu`, or `gpu` with mixed precision.", enum: [cpu, gpu], default: cpu}
  processes: {description: "GPUs or CPU cores to train on, on one machine. More than one run under torchrun.", type: integer, minimum: 1, default: 1}
