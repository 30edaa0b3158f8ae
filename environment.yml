# The route for conda, mamba or micromamba, which needs no make. Run it from this folder.
name: salmonlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .[dev]
