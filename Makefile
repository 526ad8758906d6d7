PYTHON ?= python3
VENV ?= .venv
BUILD_VENV ?= .venv-build
DATA ?= ../shared/data
EXTRAS ?= dev
BIN := $(VENV)/bin
SHELL := bash
.SHELLFLAGS := -o pipefail -ec

.PHONY: demo test pages encoder model separator recognizer

demo: $(VENV)/.installed
	$(BIN)/receiptx ocr fixtures/documents/invoice-german.pdf | $(BIN)/receiptx predict \
	  | $(BIN)/receiptx show --text
	$(BIN)/receiptx ocr fixtures/documents | $(BIN)/receiptx predict | $(BIN)/receiptx score

test: $(VENV)/.installed-$(EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

# Each build makes one shipped part anew, with the pinned libraries. See docs/builds.md.
pages encoder model separator recognizer: $(BUILD_VENV)/.installed-pinned
	RECEIPTX_DATA=$(DATA) $(BUILD_VENV)/bin/python -m builds.$@

$(BUILD_VENV)/.installed-pinned: pyproject.toml builds/versions.txt
	$(PYTHON) -m venv $(BUILD_VENV)
	$(BUILD_VENV)/bin/python -m pip install --quiet --constraint builds/versions.txt \
	  --editable '.[dev,layoutlm]'
	touch $@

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
