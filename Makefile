BIN := .venv/bin

.PHONY: run test lint setup setup-tests

run: setup
	$(BIN)/stemloop run
	@echo "The reports are:" && ls -1 "$(CURDIR)"/results/*/report.html

test: setup-tests
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint --configfile tests/every-section.yaml

setup: .venv/installed
	@envs/setup.sh programs

setup-tests: setup
	@envs/setup.sh test-programs

.venv/installed: pyproject.toml
	envs/setup.sh python
	@touch $@
