PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test lint lab bench env lock

# `make book ARGS="-p preset=quick"` passes options on; so does `make test ARGS="-m 'not book'"`.
book: env
	$(BIN)/salmonlib build --out _build/book $(ARGS)

test: env
	$(BIN)/pytest $(ARGS)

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

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -c "import sys; sys.exit('salmonlib needs Python 3.11 or later: set PYTHON=' if sys.version_info < (3, 11) else 0)"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev]"
	touch $@

.peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet --requirement benchmarks/peers.txt
	touch $@

# Records what is installed now. Upgrade packages in .venv and run the tests first.
lock:
	{ head -n 1 requirements.lock; $(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//'; } > requirements.new
	mv requirements.new requirements.lock
