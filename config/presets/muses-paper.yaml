# structRFM's members. The paper gives 4:1:7 without saying whose; this is the order in which it names them.
annotate:
  inputs: resources/example/rnas.fasta
  members:
    - {source: vienna, weight: 4}
    - {source: contrafold, weight: 1}
    - {source: bpfold, weight: 7}
  gamma: 1 # the default is tuned to other members
  bpfold_checkpoints: model_predict # from BPfold's releases
