# GHA-Pairing as the TVAE-RNA authors set it. It keeps only pairs above a probability of 0.985.
fold:
  inputs: resources/example/rnas.fasta
  decoder: gha
  phi: 4.2
