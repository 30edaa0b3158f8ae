PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock
OLDEST_PYTHON := 3.11.2

.PHONY: book test lint lab bench env lock

# `make book ARGS="-p preset=quick"` passes options on; so does `make test ARGS="-m 'not book'"`.
book: env
	$(BIN)/salmonlib build --out _build/book $(ARGS)

test: env
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: env
	$(BIN)/jupyter lab notebooks

bench: env .peers/installed
	$(BIN)/python -m benchmarks.peers --peers .peers/bin/python $(ARGS)

env: .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11))" || \
	  { echo "salmonlib needs Python 3.11 or later. Name one, as in: make book PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || \
	  { echo "$(PYTHON) cannot make an environment. On Debian or Ubuntu, run: sudo apt install python3-venv" >&2; exit 1; }
	$(PYTHON) -m venv .venv

# scikit-survival has wheels where its dependency ecos has none, and the two rivals that it runs never import ecos.
.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable ".[dev]"
	@$(INSTALL) --no-deps --only-binary :all: scikit-survival || \
	  echo "Going on without scikit-survival, and so without the elastic net and the forest. See docs/install.md."
	touch $@

.peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet --requirement benchmarks/peers.txt
	touch $@

# Resolves for every system and for the oldest Python, whichever one runs it. A pin stays unless it no longer
# fits, or `ARGS="--upgrade-package NAME"` frees it. torch's GPU libraries are left to the build that the user has.
lock:
	cp requirements.lock requirements.new
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version $(OLDEST_PYTHON) \
	  --fork-strategy fewest --no-annotate --no-header --quiet --output-file requirements.new $(ARGS)
	echo "# The tested versions, from Python $(OLDEST_PYTHON) on. pip reads this as constraints: see \`make lock\`." > requirements.lock
	grep -Ev '^(cuda-|nvidia-|triton==|pip==)' requirements.new >> requirements.lock
	rm requirements.new
