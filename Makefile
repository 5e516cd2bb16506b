PYTHON ?= python3
PROFILE ?= quick
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book test test-fast test-slow lint lstm open-data verify evidence headlines stored simulators bench

book: $(READY)
	$(BIN)/replication build --profile $(PROFILE) $(if $(OPEN_DATA),--open-data "$(OPEN_DATA)")

test: lint test-fast test-slow

# A worker for each core, so each keeps to one.
test-fast: $(READY)
	LOKY_MAX_CPU_COUNT=1 OMP_NUM_THREADS=1 $(BIN)/pytest tests -m "not slow" -n auto --dist worksteal

# In one process, which keeps the notebooks' outputs for the tests of the book.
test-slow: $(READY)
	$(BIN)/pytest -m slow

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Point pip at PyTorch's CPU wheels, or it fetches several GB of CUDA.
lstm: $(READY)
	$(BIN)/pip install --quiet torch==2.16.0

open-data: $(READY)
	$(BIN)/pip install --quiet -e '.[open-data]'

# scikit-survival's forest needs none of its solvers, which have no wheels for Python 3.15.
bench: lstm
	$(BIN)/pip install --quiet flaml==2.8.0 lightgbm numexpr
	$(BIN)/pip install --quiet --no-deps scikit-survival==0.28.0
	$(BIN)/python -m benchmarks.forest $(OPEN_DATA)
	$(BIN)/python -m benchmarks.contest 2000
	$(BIN)/python -m benchmarks.regression
	$(BIN)/python -m benchmarks.screening 1000000
ifdef OPEN_DATA
	$(BIN)/python -m benchmarks.ensemble "$(OPEN_DATA)"
	$(BIN)/python -m benchmarks.automl "$(OPEN_DATA)"
endif
	$(BIN)/python -m benchmarks.library
	$(BIN)/python -m benchmarks.commands

verify stored: PROFILE = paper

verify: lstm book
	$(BIN)/python -m replication.maintain verify _build

# Fetches the open cohorts, unless OPEN_DATA has them, and checks the stored evidence. STORE=1 rewrites it.
evidence: open-data
ifndef OPEN_DATA
	-$(BIN)/replication fetch $(ONLY) --out _open-data
endif
	$(BIN)/python -m replication.maintain evidence "$(or $(OPEN_DATA),_open-data)" $(ONLY) $(if $(STORE),--store)

# These three rewrite committed files. ONLY limits the first and the last to some names.
headlines: $(READY)
	$(BIN)/python -m replication.maintain headlines $(ONLY)

stored: lstm book
	$(BIN)/python -m replication.maintain store _build

simulators: $(READY)
	$(BIN)/python -m replication.maintain simulators $(ONLY)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@
