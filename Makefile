PYTHON ?= python3
PROFILE ?= quick
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book test lint headlines stored simulators bench

book: $(READY)
	$(BIN)/replication build --profile $(PROFILE) $(if $(OPEN_DATA),--open-data "$(OPEN_DATA)")

test: lint
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks.forest
	$(BIN)/python -m benchmarks.regression
	$(BIN)/python -m benchmarks.screening

# These three rewrite committed files. ONLY limits them to some studies or data sets.
headlines: $(READY)
	$(BIN)/python -m replication.maintain headlines $(ONLY)

stored: $(READY)
	$(BIN)/python -m replication.maintain stored --profile $(PROFILE) "$(OPEN_DATA)" $(ONLY)

simulators: $(READY)
	$(BIN)/python -m replication.maintain simulators $(ONLY)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@
