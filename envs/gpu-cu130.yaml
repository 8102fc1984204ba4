# For rules with a GPU, from the T4 to Blackwell, with driver 580 or later. PyPI's PyTorch brings CUDA 13.0 with it.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - biopython==1.89
      - dnaio==1.2.4
      - gemmi==0.7.5
      - isal==1.9.1
      - jinja2==3.1.6
      - jsonschema==4.26.0
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - pysam==0.24.0
      - pyyaml==6.0.5
      - rapidfuzz==4.0.1
      - rna-fm==0.2.2
      - safetensors==0.8.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - threadpoolctl==3.8.0
      - torch==2.13.0
      - tqdm==4.70.2
      - transformers==5.27.1
      - ViennaRNA==2.7.0
      - xopen==2.1.0
