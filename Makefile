# Each target sets up what it needs in .venv, from Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := pytest -n auto --maxprocesses 4 --dist worksteal

PUBLISHED := study few-labels view-generators noisy-view robustness paper paper-curves co-training \
	ocr ocr-small ocr-views hypertext regression clustering oracle trusted

.PHONY: paper test test-all test-lowest lint docs publish benchmark leaderboard

paper: .venv/has-mvbench
	$(BIN)/mvbench run suites/paper.yaml

test: .venv/has-test
	$(BIN)/$(PYTEST) -m "not slow"

test-all: test
	$(BIN)/$(PYTEST) -m slow

# The tests again, on the oldest version of each dependency that pyproject.toml allows.
test-lowest: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable '.[test]'
	.venv-lowest/bin/$(PYTEST)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/has-docs
	$(BIN)/mkdocs build --strict

SUITE ?= benchmark
# glibc keeps the memory that is freed. Without this, tmnr runs out of time on leaves.
KEEP_MEMORY := MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=8000000000

# Runs the LEARNERS of a benchmark's SUITE, by default all, and adds them to its reference.
# A cell that times out is a result too, so the run's exit code is ignored.
benchmark: .venv/has-benchmarks .venv/has-deep .venv/has-formats
	-$(KEEP_MEMORY) $(BIN)/mvbench run suites/$(SUITE).yaml --out reports/$(SUITE) $(LEARNERS:%=--learner %)
	$(BIN)/mvbench pack reports/$(SUITE) --out suites/references/$(SUITE) $(LEARNERS:%=--learner %)

leaderboard: .venv/has-formats
	$(BIN)/python docs/leaderboard.py
	$(BIN)/python docs/generate.py

publish-trusted: .venv/has-deep
publish: $(PUBLISHED:%=publish-%)

# Runs one suite, and copies the part of its report that is kept in the repository.
# The study is also a shipped reference.
publish-%: .venv/has-mvbench
	$(BIN)/mvbench run suites/$*.yaml --strict --out reports/$*
	rm -rf reports/published/$*
	mkdir -p reports/published/$*/figures
	cp reports/$*/figures/*.png reports/published/$*/figures
	cp reports/$*/report.md reports/$*/manifest.json reports/$*/*.csv reports/published/$*
	rm -f reports/published/$*/results.csv reports/published/$*/clusters.csv
	test $* != study || (rm -rf suites/references/$* && $(BIN)/mvbench pack reports/$* --out suites/references/$*)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mvbench needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-mvbench: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --prefer-binary --editable .
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --prefer-binary --editable '.[$*]'
	@touch $@ .venv/has-mvbench
