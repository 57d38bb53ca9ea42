PYTHON ?= python3
BIN := .venv/bin
TSC := .venv/node/node_modules/.bin/tsc
# Only the modules that are used get compiled, on first use, so that must be allowed.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run setup test test-lowest test-dgl lint chromium bench

run: .venv/.app
	$(BIN)/gatviz $(ARGS)

setup: .venv/.tests

test: lint chromium
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

# Every dependency at the lowest version that pyproject.toml allows. The test tools have no floor.
LOWEST ?= .venv/lowest
test-lowest: chromium
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --python $(LOWEST) --resolution lowest-direct --upgrade \
		-e '.[images,molecules,pyg,dask]' \
		$$(grep -Ev '^(-r|distributed|kaleido|torch|mypy|ruff|import-linter)' requirements-dev.txt)
	$(LOWEST)/bin/pytest -n 2 --dist worksteal $(ARGS)

# DGL needs an older torch, which conda-forge has. This needs micromamba.
DGL ?= .venv/dgl
test-dgl:
	test -d $(DGL) || micromamba create --quiet --yes --prefix $(DGL) --channel conda-forge \
		python=3.11 dgl=2.0.0 "pytorch=*=cpu*" "torchdata<0.10" babel cachetools pandas pyarrow pytest
	DGLBACKEND=pytorch $(DGL)/bin/python -m pytest --noconftest tests/interop/capture/test_dgl.py

lint: setup $(TSC)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(TSC) --allowJs --checkJs --strict --noUnusedLocals --noEmit --target es2023 --module es2022 \
		gatviz/*/*.js gatviz/course/lessons/*.js

bench: chromium
	$(BIN)/python -m benchmarks $(ARGS)

chromium: setup
	$(BIN)/python -m tests.chromium

$(TSC): | $(BIN)/python
	npm install --silent --prefix .venv/node typescript@7.1.2

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile -r requirements.txt -e .
	touch $@

.venv/.tests: requirements-dev.txt .venv/.app
	$(BIN)/pip install --quiet --no-compile -r requirements-dev.txt
	touch $@
