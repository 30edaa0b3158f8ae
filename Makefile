VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock

.PHONY: book test lint lab bench env lock

# `make book ARGS="-p preset=quick"` passes options on; so does `make test ARGS="-m 'not book'"`.
book: env
	$(BIN)/salmonlib build --out _build/book $(ARGS)

# Each process of tests has one core, on which more threads would only wait for one another.
test: env
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup \
	  --no-loadscope-reorder $(ARGS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: env
	$(BIN)/jupyter lab notebooks

bench: env .peers/installed
	$(BIN)/python -m benchmarks.peers --peers .peers/bin/python $(ARGS)

env: .venv/installed-$(VERSION)

# An environment of another Python lacks this file, and is replaced.
$(BIN)/python$(VERSION):
	@$(PYTHON) --version 2>/dev/null | grep -qF "Python $(VERSION)." || \
	  { echo "salmonlib needs Python $(VERSION). Install it, or name it: make book PYTHON=/path/to/python" >&2; exit 1; }
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || \
	  { echo "$(PYTHON) cannot make an environment. On Debian or Ubuntu, run: sudo apt install python$(VERSION)-venv" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

# scikit-survival requires ecos, which has no wheel. The rival that it runs never imports ecos.
.venv/installed-$(VERSION): pyproject.toml requirements.lock | $(BIN)/python$(VERSION)
	$(INSTALL) --editable ".[dev]"
	@$(INSTALL) --no-deps --only-binary :all: scikit-survival || \
	  echo "Going on without scikit-survival, and so without the elastic net. See docs/install.md."
	touch $@

.peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv --clear .peers
	.peers/bin/pip install --quiet --requirement benchmarks/peers.txt
	touch $@

# Resolves for every system. A pin stays unless it no longer fits, or `ARGS=--upgrade` frees it.
# torch's GPU libraries are left to the build that the user has.
lock:
	cp requirements.lock requirements.new
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version $(VERSION) \
	  --fork-strategy fewest --no-annotate --no-header --quiet --output-file requirements.new $(ARGS)
	echo "# The tested versions. pip reads this as constraints: see \`make lock\`." > requirements.lock
	grep -Ev '^(cuda-|nvidia-|triton==|pip==)' requirements.new >> requirements.lock
	rm requirements.new
