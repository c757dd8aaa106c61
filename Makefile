PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: test lint demo docs

test: lint $(VENV)/wheels
	$(BIN)/python -m pytest -q -n auto --dist loadgroup $(PYTEST_FLAGS)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(VENV)/installed
	$(BIN)/python scripts/demo.py

docs: $(VENV)/installed
	$(BIN)/python scripts/rules_page.py > docs/rules.md

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev,mcp]"
	touch $@

# With these, the tests install the hooks and the Action without a network.
$(VENV)/wheels: $(VENV)/installed action/requirements.txt
	$(BIN)/python -m pip download --quiet --dest $@ --only-binary :all: -r action/requirements.txt
	$(BIN)/python -m pip download --quiet --dest $@ pre-commit prompt_toolkit psutil snowballstemmer hatchling
	touch $@
