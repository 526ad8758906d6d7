PYTHON ?= python3
VENV ?= .venv
DATA ?= ../shared/data
EXTRAS ?= dev
BIN := $(VENV)/bin
SHELL := bash
.SHELLFLAGS := -o pipefail -ec

.PHONY: demo test model

demo: $(VENV)/.installed
	$(BIN)/receiptx ocr fixtures/documents | $(BIN)/receiptx predict | $(BIN)/receiptx score

test: $(VENV)/.installed-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

model: $(VENV)/.installed-dev,layoutlm
	RECEIPTX_DATA=$(DATA) $(BIN)/python -m builds.model
	RECEIPTX_DATA=$(DATA) $(BIN)/python -m builds.separator

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q receiptx
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	$(BIN)/python -m compileall -q receiptx
	touch $@
