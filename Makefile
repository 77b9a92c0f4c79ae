PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# nbgrader would add itself to JupyterLab, so the benchmarks have an environment of their own.
BENCH := .venv/bench/bin/python
# In a folder that `dmlib start` made, this file names the installed programs, and there is nothing to install.
-include installed.mk

# With DMLIB_LANGUAGE=pt_BR, the targets lab, slides and pdf use the Portuguese edition.
IN_PORTUGUESE := $(filter pt%,$(DMLIB_LANGUAGE))
SOURCE := $(if $(IN_PORTUGUESE),_build/pt,.)
RUN_LESSONS := $(if $(IN_PORTUGUESE),"$(BIN)"/python -m tools.translation tree)
export DMLIB_LANGUAGE

.PHONY: livro translation book serve lab test test-browser lint refresh slides pdf bench

book: $(READY)  ## Build the site
	"$(BIN)"/jupyter-book build . --all -W --keep-going -n -q
	@echo "Open $(CURDIR)/_build/html/index.html, or run: make serve"

livro: $(READY)  ## Build the site in Portuguese and in English; this runs the Portuguese notebooks
	"$(BIN)"/python -m tools.translation site
	$(MAKE) --no-print-directory book
	@echo "Em português: $(CURDIR)/_build/html/pt/index.html"

translation: $(READY)  ## Add new English texts to the catalogues, and regenerate the Portuguese files
	"$(BIN)"/python -m tools.translation update

serve: book  ## Serve the site to this computer only
	"$(BIN)"/python -m http.server 8000 --bind 127.0.0.1 --directory _build/html

# JupyterLab opens no file outside the folder in which it starts, and the lessons link to book/.
lab: $(READY)  ## Open the lessons in JupyterLab
	"$(BIN)"/python -m jupyterlab --FileContentsManager.preferred_dir=lessons$(if $(IN_PORTUGUESE),/pt)

test: $(READY)  ## Run the tests that need no browser, and every lesson against its stored outputs
	"$(BIN)"/python -m pytest -n auto --maxprocesses 4 -m "not browser"

test-browser: $(READY)  ## Test the site, the decks and JupyterLab in Chromium
	"$(BIN)"/python -m pytest -n auto --maxprocesses 4 -m browser tests

lint: $(READY)  ## Check style, types and the direction of imports
	"$(BIN)"/ruff check .
	"$(BIN)"/ruff format --check .
	"$(BIN)"/mypy
	"$(BIN)"/lint-imports

refresh: $(READY)  ## Run the lessons again and regenerate the practice notebooks; ONLY=aula01 for one
	"$(BIN)"/python tools/refresh.py $(ONLY)

slides: $(READY)  ## Make a deck for each lesson
	$(RUN_LESSONS)
	"$(BIN)"/dmlib slides $(SOURCE)/lessons/*.ipynb --out _build/slides$(if $(IN_PORTUGUESE),/pt)

pdf: $(READY)  ## Make the book as a PDF; needs XeLaTeX
	$(RUN_LESSONS)
	"$(BIN)"/jupyter-book build $(SOURCE) --builder latex --all -W --keep-going -q
	$(MAKE) -C $(SOURCE)/_build/latex LATEXMKOPTS="-silent -halt-on-error"
	@echo "Open $(abspath $(SOURCE))/_build/latex/course.pdf"

bench:  ## Time the methods, the reader and the grader beside their peers; leave the machine idle
	$(PYTHON) -m venv .venv/bench
	$(BENCH) -m pip install --quiet --constraint requirements.txt -e ".[bench]"
	$(BENCH) -m benchmarks.methods
	$(BENCH) -m benchmarks.reading
	$(BENCH) -m benchmarks.grading

.venv/.ready: requirements.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed: try make PYTHON=python3.12')"
	$(PYTHON) -m venv .venv
	"$(BIN)"/python -m pip install --quiet -r requirements.txt
	"$(BIN)"/python -m pip install --quiet --no-deps -e .
	@touch $@
