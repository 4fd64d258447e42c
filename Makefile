PYTHON ?= python3
BIN := .venv/bin
TREE := build/types/flyleg_envs
ALL := .venv/.train,biomech,jax,dev,docs

.PHONY: run test lint docs pins tree

# Only a small part of what is installed is ever imported, so Python compiles it on first use.
INSTALL := $(BIN)/pip install --no-compile -c constraints.txt
unexport PYTHONDONTWRITEBYTECODE

# Before .venv is made, since it keeps the Python that made it.
CHECK_PYTHON := import sys; (3, 11) <= sys.version_info < (3, 14) or \
	sys.exit("This needs Python 3.11 to 3.13. Name one, as in: make run PYTHON=python3.12")

# Train PPO on the walking clip. Hydra overrides go in ARGS, as in: make run ARGS="env=groom"
run: .venv/.train
	$(BIN)/flyleg train $(ARGS)

# The workers fill the cores, so each keeps to one thread.
test: $(ALL)
	$(MAKE) -j2 lint docs
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: $(ALL) tree
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd $(TREE)/.. && "$(CURDIR)/$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" flyleg_envs

# The manual as a site, in build/site. A broken link or anchor fails it.
docs: $(or $(wildcard $(ALL)),.venv/.docs) tree
	rm -rf build/pages && mkdir -p build/pages
	tar cf - README.md CHANGELOG.md NOTICE CITATION.cff docs leaderboard/README.md assets/neurons \
		| tar xf - -C build/pages
	$(BIN)/zensical build --clean --strict

# Whether the pins can be installed on every platform and Python that the README names.
pins: $(ALL)
	$(BIN)/python .ci/pins.py

# mypy and the API reference do not follow package-dir, so they read links in the installed shape.
tree:
	rm -rf $(TREE) && mkdir -p $(TREE)
	ln -s "$(CURDIR)"/flyleg_envs/* $(TREE)
	for name in assets configs training leaderboard; do ln -s "$(CURDIR)/$$name" $(TREE); done

# The stem names the extras to install.
.venv/.%: pyproject.toml constraints.txt
	test -x $(BIN)/pip || { $(PYTHON) -c '$(CHECK_PYTHON)' && $(PYTHON) -m venv .venv; }
	$(INSTALL) -e ".[$*]"
	$(INSTALL) --no-deps dm_control  # left out above on Python 3.13
	touch $@
