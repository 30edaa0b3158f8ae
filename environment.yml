# The route for conda, mamba or micromamba, which needs no make. Run it from this folder.
name: salmonlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11 # 3.12 and 3.13 work too.
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .[dev]
