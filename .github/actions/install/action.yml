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
        python-version-file: .python-version
        cache: pip
        cache-dependency-path: requirements.lock
    - shell: bash
      env:
        EXTRAS: ${{ inputs.extras }}
      # The second command leaves out ecos, which has no wheel: see docs/install.md.
      run: |
        pip install --constraint requirements.lock --editable ".$EXTRAS"
        pip install --constraint requirements.lock --no-deps --only-binary :all: scikit-survival
