PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
comma := ,
# An extra stays installed: each leaves a file in .venv, so that a later install keeps to its pins.
EXTRA_NAMES := $(sort $(subst $(comma), ,$(EXTRAS)) $(patsubst .venv/.extra-%,%,$(wildcard .venv/.extra-*)))
# classla needs older versions of NumPy and protobuf.
CONSTRAINTS := constraints$(if $(filter classla,$(EXTRA_NAMES)),-classla).txt
INSTALL := $(BIN)/python deploy/uv_install.py --quiet --compile-bytecode --constraint $(CONSTRAINTS)
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
TRANSLATIONS := $(wildcard portal/locale/*/LC_MESSAGES/django.po)
# A path with spaces is one archive; anything else is left to the shell, for ~ and wildcards.
ARCHIVE_PATHS = $(if $(shell test -e "$(ARCHIVE)" && echo yes),"$(ARCHIVE)",$(ARCHIVE))

.PHONY: run install test lint bench messages constraints

run: install
ifdef ARCHIVE
	@# Status 1 says that some input failed, and the rest is worth serving. A crash gives another.
	@$(BIN)/hramba ingest $(ARCHIVE_PATHS) || test $$? = 1
else
	@$(BIN)/hramba demo --if-empty
endif
	@exec $(BIN)/hramba serve --port $(PORT)

install: .venv/.installed

test: .venv/.developing
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal $(TESTS)

lint: .venv/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hramba makemigrations --check --dry-run

bench: .venv/.developing
	$(BIN)/python -m benchmarks $(BENCHMARKS)

messages: .venv/.developing
	$(BIN)/hramba makemessages --locale sl --no-location --no-obsolete --no-wrap --ignore tests --ignore benchmarks

# Pins the newest versions that pyproject.toml allows.
constraints: .venv/.developing
	$(COMPILE) --upgrade --extra dev --output-file constraints.txt
	cp constraints.txt constraints-classla.txt
	$(COMPILE) --extra dev --extra classla --output-file constraints-classla.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Hramba needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

# Hramba itself is always built anew, which compiles the translations.
.venv/.installed: pyproject.toml $(CONSTRAINTS) $(TRANSLATIONS) $(addprefix .venv/.extra-,$(EXTRA_NAMES)) | $(BIN)/uv
	@echo "Installing into .venv."
	@$(INSTALL) --editable . --reinstall-package hramba --requirements pyproject.toml $(addprefix --extra ,$(EXTRA_NAMES))
	@for extra in $(EXTRA_NAMES); do touch .venv/.extra-$$extra; done
	@# Interactive replay needs a script from npm. All else works without it.
	@if command -v npm >/dev/null; then $(BIN)/hramba wabac || true; fi
	@touch $@

# Only an install that worked leaves an extra's file.
.venv/.extra-%: ;

.venv/.developing: .venv/.installed
	@$(INSTALL) --editable '.[dev]'
	@touch $@
