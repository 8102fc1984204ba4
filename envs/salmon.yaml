channels:
  - conda-forge
  - bioconda
dependencies:
  - python=3.11
  - salmon=1.10.3
