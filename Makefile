# Every target sets up what it needs. `make help` lists them.
PYTHON ?= python3
BIN := .venv/bin
BASE := .venv/.base
READY := .venv/.ready
DBT := .venv-dbt/.ready

# PyPI's PyTorch for Linux brings 3 GB of CUDA. Without a GPU, or with TORCH=cpu, the CPU build is taken first:
# from where pip already looks, or else from PyTorch's own index.
TORCH ?= $(if $(shell command -v nvidia-smi),cuda,cpu)
TORCH_VERSION ?= 2.13.0
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
SYSTEM ?= $(shell uname -sm)
CPU_TORCH = $(BIN)/pip install --quiet --no-deps torch==$(TORCH_VERSION)+cpu
ifeq ($(SYSTEM),Darwin x86_64)
INSTALL_TORCH = @echo "PyTorch has no build for Intel Macs, and this target needs it. 'make demo' does not." >&2; exit 1
else ifeq ($(firstword $(SYSTEM)) $(TORCH),Linux cpu)
INSTALL_TORCH = $(CPU_TORCH) 2>/dev/null || $(CPU_TORCH) --index-url $(TORCH_INDEX)
endif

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

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BASE): pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(READY): pyproject.toml | $(BIN)/python
	$(INSTALL_TORCH)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(BASE)

# dbt pins libraries that nameguess needs newer, so the tests run it from an environment of its own.
$(DBT):
	$(PYTHON) -m venv .venv-dbt
	.venv-dbt/bin/pip install --quiet dbt-duckdb "dbt-core<1.12"
	touch $@
