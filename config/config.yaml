# Each section that is present runs. As it stands, this file runs the example.
# docs/config.md lists every key with its default.
seed: 0

fold:
  inputs: resources/example/rnas.fasta
  constraints: resources/example/constraints.txt
  method: loop
  samples: 20
