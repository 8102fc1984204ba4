# BPfold's wheel declares no dependencies. Its command imports torch, einops, scikit-learn, numpy, pandas and pyyaml.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pytorch-cpu=2.13.0
  - pip
  - pip:
      - biopython==1.89
      - BPfold==0.3.1
      - dnaio==1.2.4
      - einops==0.8.2
      - isal==1.9.1
      - jinja2==3.1.6
      - jsonschema==4.26.0
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - plotly==7.3.0
      - pooch==1.9.0
      - pysam==0.24.0
      - pyyaml==6.0.5
      - rapidfuzz==4.0.1
      - safetensors==0.8.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - tqdm==4.70.2
      - ViennaRNA==2.7.0
      - xopen==2.1.0
