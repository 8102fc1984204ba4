# A student and a pruned copy of the bundled model. Give it after bundled-model.yaml: --configfile A B
train:
  start_from: bundled
  steps: 0
  compress: true
