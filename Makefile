# Each target installs what it needs into .venv first.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
JAVA_EXTRA := $(shell { "$$JAVA_HOME/bin/java" -version || java -version; } >/dev/null 2>&1 || echo ,java)

.PHONY: demo test test-cluster test-spark3 lint

demo: $(VENV)/has-demo
	$(BIN)/wordvec demo

test: $(VENV)/has-test
	$(BIN)/pytest

# A standalone master and workers, an S3 server and killed builds, all on loopback.
test-cluster: $(VENV)/has-test
	$(BIN)/pytest -m cluster

test-spark3:
	$(MAKE) .venv-spark3/has-test VENV=.venv-spark3 PIN="pyspark==3.5.*"
	.venv-spark3/bin/pytest -m spark

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/has-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[$*$(JAVA_EXTRA)]" $(PIN)
	touch $@
