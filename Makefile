# Every target sets up what it needs. `make help` lists them.
PYTHON ?= python3
BIN := .venv/bin
BASE := .venv/.base
READY := .venv/.ready
DBT := .venv-dbt/.ready

.PHONY: demo test lint help

demo: $(BASE) ## Expand an example table
	$(BIN)/nameguess expand examples/accounts.csv

test: $(READY) $(DBT) ## Run the tests
	$(BIN)/python -m pytest

lint: $(READY) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 16

include infra/platform.mk

# Without a GPU, a CPU build of PyTorch is taken where pip can find one: the CUDA build is 3 GB.
$(BIN)/python:
	$(PYTHON) -m venv .venv
	command -v nvidia-smi >/dev/null || $(BIN)/pip install --quiet torch==2.13.0

$(BASE): pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(READY): pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(BASE)

# dbt pins libraries that nameguess needs newer, so the tests run it from an environment of its own.
$(DBT):
	$(PYTHON) -m venv .venv-dbt
	.venv-dbt/bin/pip install --quiet dbt-duckdb "dbt-core<1.12"
	touch $@
