# structRFM's pre-training set: RNAcentral's active sequences of up to 512 bases, split 95/5, then labelled by MUSES.
curate:
  inputs: https://ftp.ebi.ac.uk/pub/databases/RNAcentral/releases/24.0/sequences/rnacentral_active.fasta.gz
  min_length: 1
  max_length: 512
  max_ambiguous: 1
  split: stream
  shares: [0.95, 0, 0.05]

annotate:
  inputs: curate
