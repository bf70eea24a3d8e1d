# Each target makes the environment that it needs, from nothing but Python.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
SETUP := settings.ini setup.py pyproject.toml constraints.txt
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode
export PATH := $(BIN):$(PATH)

.PHONY: lab test test-oldest lint export docs bench constraints

lab: $(VENV)/.lab  ## Open JupyterLab on a notebook with the explorer
	$(BIN)/tsnb lab $(FILE)

test: $(VENV)/.dev  ## Run the tests, and list those that were skipped
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup -m "not peers"
	@echo "Not run: the tests of statsforecast and sktime models, which need pandas 2. See 'make test-oldest'."

test-oldest: $(VENV)-oldest/.ready  ## Run them on the lowest supported versions, with statsforecast and sktime
	$(VENV)-oldest/bin/pytest -n auto --maxprocesses 4 --dist loadgroup -m "not browser and not install and not slow"

lint: $(VENV)/.dev  ## Check style and types
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings --config-path .ci tsnb/static

export: $(VENV)/.dev  ## Write tsnb/ from the notebooks
	$(BIN)/nbdev-export

docs: $(VENV)/.dev  ## Run every notebook and build the site in _docs/; PAGES=lessons/03 redoes some only
	$(BIN)/python nbs/build.py $(PAGES)

bench: $(VENV)/.dev $(VENV)-peers/.ready $(VENV)-m3/.ready  ## Time tsnb beside its peers, then every feature, then the explorer
	$(BIN)/python tests/benchmarks/peers.py $(abspath $(VENV))-peers/bin/python
	$(VENV)-m3/bin/python tests/benchmarks/accuracy_m3.py
	$(BIN)/python tests/benchmarks/features.py
	$(BIN)/python tests/benchmarks/gesture.py

constraints: $(BIN)/uv  ## Pin the newest versions of everything
	$(BIN)/uv export --quiet --all-extras --upgrade --no-hashes --no-emit-project --no-header --no-annotate -o constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet uv

$(VENV)/.lab: $(SETUP) | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python -c constraints.txt -e .
	touch $@

$(VENV)/.dev: $(SETUP) | $(BIN)/uv
	$(INSTALL) --python $(BIN)/python -c constraints.txt -e ".[test,dev]"
	touch $@

# The peers need pandas 2. They get the same estimators as tsnb, so that both sides do the same work.
$(VENV)-peers/.ready: $(SETUP) | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	grep -E '^(lightgbm|scikit-learn)==' constraints.txt > $(@D)/same.txt
	$(INSTALL) --python $(@D) mlforecast scalecast skforecast statsforecast utilsforecast -r $(@D)/same.txt
	touch $@

# Both sides in one process. It is apart from the peers' environment, where tsnb's requirements would hold scalecast back.
$(VENV)-m3/.ready: $(SETUP) | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(INSTALL) --python $(@D) -e . statsforecast
	touch $@

$(VENV)-oldest/.ready: $(SETUP) | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	sed -n 's/^ *\([a-z-]*\)>=\([0-9.]*\)$$/\1==\2/p' settings.ini > $(@D)/lowest.txt
	$(INSTALL) --python $(@D) -c $(@D)/lowest.txt -e ".[test]" statsforecast sktime
	touch $@
