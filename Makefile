BIN := .venv/bin

.PHONY: run test test-slow test-cluster test-install bench lint setup setup-tests

run: setup
	$(BIN)/stemloop run fold
	$(BIN)/stemloop run
	@echo "Every report is linked from $(CURDIR)/results/index.html"
	@envs/setup.sh hint

test: setup-tests
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: setup-tests
	@envs/setup.sh deseq2
	$(BIN)/pytest -m slow

# As root, which the throw-away Slurm needs.
test-cluster: setup-tests
	$(BIN)/pytest -m "slow or not slow" tests/test_cluster.py

test-install: setup-tests
	$(BIN)/pytest -m "slow or not slow" tests/test_install.py

bench: setup-tests
	$(BIN)/python benchmarks/job_speed.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/deno lint
	$(BIN)/deno fmt --check
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint --configfile tests/every-section.yaml

# TORCH_BUILD=cpu, cu126 or cu130 chooses PyTorch's build. Without it, the first set-up goes by the machine's GPUs.
setup: .venv/installed
	$(if $(TORCH_BUILD),@envs/setup.sh torch)
	@envs/setup.sh programs

setup-tests: setup
	@envs/setup.sh test-programs

.venv/installed: pyproject.toml
	envs/setup.sh python
	@echo "Compiling the kernels of fold for this processor"
	@$(BIN)/python -c "import stemloop; stemloop.fold(stemloop.read('resources/example/rnas.fasta'))[0].samples"
	@touch $@
