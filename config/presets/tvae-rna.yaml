# TVAE-RNA as its paper and code give it: every pair is scored, from the sequence alone.
curate:
  inputs: resources/example/families.tsv # brndata.yaml has the paper's inputs

train:
  data: curate
  homology: false
  loop_model: false
  candidates: all
  conditional: false
  messages: false
  crossing: false
  loss: mae
  width: 256
  decoder_width: 256
  heads: 8
  encoder_layers: 4
  decoder_layers: 4
  latent_width: 256
  span: 512
  span_growth: 1
  dropout: 0.1
  alpha: 0.9
  beta: 0.1
  optimiser: adamw
  learning_rate: 0.0001
  weight_decay: 0.01
  batch_bases: 400 # two RNAs of the mean length on each GPU
  steps: 400000
  validate_every: 5000
  device: gpu
  processes: 2

fold:
  inputs: curate.test
  model: train
  phi: 4.2 # keeps only pairs above a probability of 0.985
