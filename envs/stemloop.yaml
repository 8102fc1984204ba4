channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - dnaio==1.2.4
      - jinja2==3.1.6
      - jsonschema==4.26.0
      - numba==0.68.1
      - numpy==2.4.6
      - pandas==3.1.2
      - pysam==0.24.1
      - pyyaml==6.0.5
      - rapidfuzz==4.0.1
      - safetensors==0.8.0
      - scipy==1.17.1
      - tqdm==4.70.2
      - ViennaRNA==2.8.0
      - xopen==2.1.0
