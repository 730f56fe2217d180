PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BENCHMARKS := render commands scale selectors ears scoring

.PHONY: demo test test-models lint bench

demo: $(VENV)/.core
	$(BIN)/temprel generate
	$(BIN)/temprel eval

test: $(VENV)/.dev
	$(BIN)/pytest -m "not models" -n auto --dist loadfile

test-models: $(VENV)/.dev $(VENV)/.models
	$(BIN)/pytest -m models

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

bench: $(VENV)/.dev $(VENV)/.models
	@$(BIN)/python -c "from benchmarks.timing import HEADER; print(HEADER)"
	@set -e; for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name; done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev $(VENV)/.models: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
