PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4
READY := .venv/installed moviesite/locale/zh_Hans/LC_MESSAGES/django.mo

.PHONY: demo quick test bounds check messages tools browser

demo: $(READY)
	$(BIN)/python manage.py demo $(ARGS)

quick: tools
	$(PYTEST) -m "not slow" --ignore tests/browser $(ARGS)

test: tools browser
	$(PYTEST) $(ARGS)

# The engine's tests with every array index checked.
bounds: tools
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/recommender/engine $(ARGS)

check: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/djlint templates --lint

# Collects the text to translate. Needs GNU gettext.
messages: .venv/installed
	$(BIN)/python manage.py makemessages --locale zh_Hans --no-location --no-obsolete --no-wrap --ignore tests --ignore data

tools: $(READY) .venv/tools-installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "moviesite needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable . hatchling polib
	touch $@

.venv/tools-installed: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

%.mo: %.po | .venv/installed
	$(BIN)/python hatch_build.py

browser: .venv/tools-installed
	@if command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get; then apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install chromium; fi
