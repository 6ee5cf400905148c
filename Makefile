PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
INSTALL := $(BIN)/pip install

.PHONY: run test test-sqlite test-postgresql check translations requirements

# The demo, or `make run FILE=answers.csv` for a study on that file. ARGS passes more options.
run: $(INSTALLED)
	$(BIN)/annotate $(if $(FILE),start "$$FILE",demo) $(ARGS)

# Side by side, so that one has the cores while the other waits for a server or a browser.
test: $(INSTALLED)
	$(MAKE) --jobs --keep-going --output-sync test-sqlite test-postgresql

# Many tests start the program, which is slow without cached bytecode. They fill every core,
# so NumPy's own threads would only spin.
TESTING := PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1
SHARED_OUT := --numprocesses auto --maxprocesses 4 --dist worksteal

test-sqlite: $(INSTALLED)
	$(TESTING) $(BIN)/pytest $(SHARED_OUT) $(ARGS)

# The tests that use the database, once more.
test-postgresql: $(INSTALLED)
	$(TESTING) $(BIN)/python -m tests.support.on_postgresql $(ARGS)

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DATABASE_URL=sqlite://:memory: $(BIN)/python manage.py makemigrations --check --dry-run

# Adds new messages to the .po files and drops old ones. Translate them, then run it again.
translations: $(INSTALLED)
	$(BIN)/python frontend/locale/update.py

# Pins what pyproject.toml asks for, keeping the present versions where they still fit.
requirements: $(INSTALLED)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make requirements" pyproject.toml --output-file requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Annotate needs Python 3.11 or later. Name one with PYTHON=...")'
	@echo "Installing into .venv. The first time takes a minute or so."
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet -r requirements.txt
	$(INSTALL) --quiet --no-deps --editable .
	@touch $@
