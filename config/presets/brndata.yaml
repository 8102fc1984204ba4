# TVAE-RNA's BRNdata. Put your copy of lncRNAdb at the path below, or remove that line.
curate:
  inputs:
    - path: https://bprna.cgrb.oregonstate.edu/bpRNA_1m/dbnFiles.zip
      style: core
    - path: https://ftp.ebi.ac.uk/pub/databases/Rfam/15.0/Rfam.seed.gz
      style: core
    - lncrnadb.fasta
  max_length: 512
  sample: 0.3
