# Loads every rule, for `snakemake --lint` and the tests that inspect rules.
fit_loop:
  data: resources/example/rnas.fasta
library:
  structures: resources/example/families.tsv
fold:
  inputs: resources/example/rnas.fasta
  model: fit_loop
scan:
  inputs: resources/example/genome.fa
  structured: true
consensus:
  inputs: resources/example/families.tsv
bias:
  genome: resources/example/genome.fa
  annotation: resources/example/genes.gtf
curate:
  inputs: resources/example/families.tsv
annotate:
  inputs: curate
evaluate:
  references: curate
train:
  data: curate
  compress: true
pretrain:
  data: annotate
embed:
  inputs: curate
  valid: curate
tasks:
  example:
    train: resources/example/terminators.tsv
fit_geometry:
  data: tests/stored/hairpin.pdb
model3d:
  inputs: resources/example/tar.fasta
  network: fit_geometry
