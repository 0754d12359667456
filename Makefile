PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALLED := .venv/installed
# Each test process loads the models, so memory limits their number before the cores do.
PARALLEL ?= --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: run test test-quick test-team test-ranges lint bench-quality bench-loop bench-estimates bench-speed bench-timing faults screenshots

run: $(INSTALLED)
	@exec $(BIN)/python manage.py serve --demo --port $(PORT)

test: $(INSTALLED)
	$(BIN)/pytest $(PARALLEL) $(ARGS)

test-quick: $(INSTALLED)
	$(BIN)/pytest $(PARALLEL) -m "not slow" --no-migrations $(ARGS)

test-team: $(INSTALLED)
	$(BIN)/python -m tests.team $(PARALLEL) $(ARGS)

test-ranges: $(INSTALLED)
	$(BIN)/python -m tests.ranges $(ARGS)

# `python -m` puts our `tests` package before the one that ppi-python installs.
lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

bench-quality: $(INSTALLED)
	$(BIN)/python -m benchmarks.quality $(DATA) $(if $(CORPUS),--corpus $(CORPUS)) $(ARGS)

bench-loop: $(INSTALLED)
	$(BIN)/python -m benchmarks.loop $(DATA) $(ARGS)

bench-estimates: $(INSTALLED)
	$(BIN)/python -m benchmarks.estimates $(DATA) $(ARGS)

bench-speed: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed $(ARGS)

bench-timing: $(INSTALLED)
	$(BIN)/python -m benchmarks.timing $(ARGS)

faults: $(INSTALLED)
	$(BIN)/python -m benchmarks.faults $(ARGS)

screenshots: $(INSTALLED)
	$(BIN)/python -m docs.screenshots

$(INSTALLED): requirements.txt
	@# An environment that an old Python or a failed attempt left behind is made anew.
	@($(BIN)/python annotator/platforms.py && $(BIN)/python -m pip --version) >/dev/null 2>&1 \
		|| ($(PYTHON) annotator/platforms.py && $(PYTHON) -m venv --clear .venv)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	touch $@
