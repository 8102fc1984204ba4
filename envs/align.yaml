channels:
  - conda-forge
  - bioconda
dependencies:
  - python=3.11
  - hisat2=2.2.3
  - samtools=1.24
  - star=2.7.11b
