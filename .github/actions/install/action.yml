name: Install salmonlib
description: Installs Python and this checkout at the locked versions.

inputs:
  extras:
    description: Extras to install, in square brackets.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        cache: pip
        cache-dependency-path: requirements.lock
    - shell: bash
      env:
        EXTRAS: ${{ inputs.extras }}
      run: pip install --constraint requirements.lock --editable ".$EXTRAS"
