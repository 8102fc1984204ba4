channels:
  - conda-forge
  - bioconda
dependencies:
  - python=3.11
  - multiqc=1.35
  - rseqc=5.0.5
