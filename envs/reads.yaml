channels:
  - conda-forge
  - bioconda
dependencies:
  - python=3.11
  - cutadapt=5.2
  - fastqc=0.12.1
  - trimmomatic=0.39
