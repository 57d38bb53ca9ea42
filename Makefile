PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test lint chromium bench

run: .venv/.app
	$(BIN)/gatviz $(ARGS)

setup: .venv/.tests

test: lint chromium
	$(BIN)/pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: chromium
	$(BIN)/python -m benchmarks $(ARGS)

chromium: setup
	$(BIN)/python -m tests.chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.tests: requirements-dev.txt .venv/.app
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
