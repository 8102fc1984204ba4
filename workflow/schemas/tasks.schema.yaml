$schema: https://json-schema.org/draft/2020-12/schema
description: Classifiers, site predictors and regressors from labelled sequences, each under a name of your own.
type: object
minProperties: 1
propertyNames:
  pattern: '^\w([\w .+-]*\w)?$'
  x-pattern: names a folder, so it may hold only letters, digits and _, with spaces, dots, + or - between them
additionalProperties:
  type: object
  properties:
    kind:
      description: "`sequence` (a class for each RNA), `site` (a label of one character a base) or `regression`."
      enum: [sequence, site, regression]
      default: sequence
    train:
      description: A table of `id`, `label` and `sequence`, or FASTA with the label after the id.
      type: string
      minLength: 1
      x-input: labels
      default: ""
    test:
      description: The same for the test, which chooses nothing. Unset, it is a fifth of `train`.
      type: [string, "null"]
      x-input: labels
      default: null
    valid:
      description: The same for choosing the model. Unset, it is 15% of `train`, and at most 2,000 RNAs.
      type: [string, "null"]
      x-input: labels
      default: null
    positive:
      description: Of two classes, the one to find. Unset, it is 1, true, yes or positive, and else the rarer.
      type: [string, number, boolean, "null"]
      default: null
    balance:
      description: Let the classes count alike, whatever their shares in training. Unset, they do unless `kind` is `site`.
      type: [boolean, "null"]
      default: null
    models:
      description: The models to try beside the baselines.
      type: array
      items: {enum: [motifs, trees, neighbours, encoder]}
      default: [motifs, trees, neighbours, encoder]
    keep:
      description: "`best` keeps the model or blend that wins on validation data. A model's name keeps that one."
      enum: [best, majority, length_gc, kmers, motifs, trees, neighbours, encoder]
      default: best
    structure:
      description: Give the models each base's predicted pairing. Unset, they get it if the median RNA has at most 300 nt.
      type: [boolean, "null"]
      default: null
    one_hot: {description: "Give the encoder's head the bases themselves too.", type: boolean, default: true}
    encoder:
      description: As in `embed`.
      type: string
      x-input: encoder
      x-words: [bundled, structrfm]
      default: bundled
    fine_tune: {description: "Keep the encoder `frozen`, or train the `full` network.", enum: [frozen, full], default: frozen}
    long_rnas: {description: As in `embed`. A `site` task cannot truncate., enum: [overlapping, adjacent, truncate], default: overlapping}
    encoder_bases:
      description: A frozen encoder's head learns from a sample of the RNAs with at most this many bases, whose features stay in memory.
      type: integer
      minimum: 1000
      default: 1000000
    steps: {description: "Steps of the encoder's training. Unset, eight passes over the data, from 60 to 600 steps.", type: [integer, "null"], minimum: 1, default: null}
    batch_bases: {description: Bases in a step., type: integer, minimum: 1, default: 4000}
    learning_rate: {description: The head's peak step size. The encoder's is a tenth of it., type: number, exclusiveMinimum: 0, default: 0.003}
    device: {description: "Where the encoder runs: `cpu` or `gpu`.", enum: [cpu, gpu], default: cpu}
