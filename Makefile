PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BENCHMARKS := render commands scale features selectors ears scoring summary keyframes

.PHONY: demo test test-models test-wheel test-lowest lint bench lock

demo: $(VENV)/.core
	test -f temprel-data/manifest.json || $(BIN)/temprel generate
	$(BIN)/temprel eval

test: $(VENV)/.dev
	$(BIN)/pytest -m "not models" -n auto --dist loadfile

test-models: $(VENV)/.dev $(VENV)/.models
	$(BIN)/pytest -m models

test-wheel:
	PYTHON=$(PYTHON) tests/check_wheel.sh

test-lowest: $(VENV)/.uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra all --resolution lowest-direct --output-file build/lowest.txt
	$(PYTHON) -m venv --clear $(VENV)-lowest
	$(VENV)-lowest/bin/python -m pip install --quiet --constraint build/lowest.txt --editable ".[all,dev]"
	$(VENV)-lowest/bin/pytest -m "not models" -n auto --dist loadfile
	$(VENV)-lowest/bin/pytest -m models

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

bench: $(VENV)/.dev $(VENV)/.models $(VENV)/.bench
	@$(BIN)/python -c "from benchmarks.timing import HEADER; print(HEADER)"
	@set -e; for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name; done

lock: $(VENV)/.uv
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-annotate --custom-compile-command "make lock" --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev $(VENV)/.models: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	touch $@

# PySceneDetect asks for another build of OpenCV, which would overwrite the one installed.
$(VENV)/.bench: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps scenedetect
	touch $@

$(VENV)/.uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	touch $@
