PYTHON ?= $(shell python3.11 -V >/dev/null 2>&1 && echo python3.11 || echo python3)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo secrets test faults lint bench lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

# FROM and VENUE reach the shell as variables, so that no character in them needs quoting.
demo: export DEMO_FROM := $(value FROM)
demo: export DEMO_VENUE := $(value VENUE)
demo: install
	@$(BIN)/reviewagg demo $${DEMO_FROM:+"--from=$$DEMO_FROM"} $${DEMO_VENUE:+"--venue=$$DEMO_VENUE"}

secrets:
	$(PYTHON) deploy/make_secrets.py

# Each worker gets one core, and whole files, whose tests share their servers.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -ra --numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder

faults: install
	ALL_KILLS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -ra --numprocesses=auto --maxprocesses=4 tests/faults

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python benchmarks/models.py
	$(BIN)/python benchmarks/nights.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/load.py
	$(BIN)/python benchmarks/reports.py

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' | grep -vE '^(nvidia|cuda|triton)' > requirements.lock
