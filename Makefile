# make grade STUDENT=file.py [EXERCISES=dir]   print the report, and write it to reports/file.html
# make grade-class CLASS=download.zip [OUTPUT=dir] [EXERCISES=dir] [GRADEBOOK=sheet.csv]
# make serve [PORT=8000] [DATA=dir] [EXERCISES=dir]   start the service
# make test                                    run the tests
# make install                                 give .venv/bin/grader with every extra

PYTHON ?= python3
PORT ?= 8000
DATA ?= data
MAKEFLAGS += --no-builtin-rules
.SILENT:
.PHONY: grade grade-class serve test lint bench lti-platform install

# Students choose their file names. These reach the shell as environment variables and are never
# expanded by make, so spaces, quotes and $(...) stay text.
unexport STUDENT EXERCISES CLASS OUTPUT GRADEBOOK
override export GRADER_STUDENT := $(value STUDENT)
override export GRADER_EXERCISES := $(value EXERCISES)
override export GRADER_CLASS := $(value CLASS)
override export GRADER_OUTPUT := $(value OUTPUT)
override export GRADER_GRADEBOOK := $(value GRADEBOOK)
settings = --config config.yaml $${GRADER_EXERCISES:+"--exercises=$$GRADER_EXERCISES"}

grade: .venv/core.done
	test -n "$$GRADER_STUDENT" || { echo "usage: make grade STUDENT=file.py [EXERCISES=dir]" >&2; exit 2; }
	name=$${GRADER_STUDENT%/}; name=$${name##*/}; \
	exec .venv/bin/grader grade $(settings) --html "reports/$${name%.*}.html" -- "$$GRADER_STUDENT"

grade-class: .venv/core.done
	test -n "$$GRADER_CLASS" || { echo "usage: make grade-class CLASS=download.zip [OUTPUT=dir]" >&2; exit 2; }
	exec .venv/bin/grader batch $(settings) "--output=$${GRADER_OUTPUT:-reports/class}" \
		$${GRADER_GRADEBOOK:+"--gradebook=$$GRADER_GRADEBOOK"} -- "$$GRADER_CLASS"

serve: .venv/service.done
	exec .venv/bin/grader serve $(settings) --port "$(PORT)" --data "$(DATA)"

test: .venv/all.done
	.venv/bin/pytest -q -n auto

lint: .venv/all.done
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# BENCH picks parts, such as BENCH="file class".
bench: .venv/all.done
	PYTHON=$(PYTHON) benchmarks/peers/install >&2
	.venv/bin/python -m compileall -q grader
	.venv/bin/python benchmarks/run.py $(BENCH)

# An LMS for the LTI tests. It is AGPL and large, so it stays out of grader's own environment.
lti-platform: .venv/lti/done

.venv/lti/done: .venv/pyvenv.cfg
	echo "Installing the LTI test platform into .venv/lti (once) ..." >&2
	$(PYTHON) -m venv .venv/lti
	.venv/lti/bin/python -m pip install --quiet --disable-pip-version-check lti-consumer-xblock==11.4.4 cryptography
	touch $@

install: .venv/all.done
	echo "Installed .venv/bin/grader" >&2

.venv/pyvenv.cfg:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("grader needs Python 3.11 or later: make PYTHON=...")'
	echo "Creating .venv ..." >&2
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

extras.service = [service]
extras.all = [data,service,dev]
includes.all = .venv/service.done

.venv/%.done: pyproject.toml .venv/pyvenv.cfg
	echo "Installing grader$(extras.$*) into .venv (once; this can take a few minutes) ..." >&2
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --editable '.$(extras.$*)' >&2
	.venv/bin/python -m compileall -q grader >&2
	touch $@ .venv/core.done $(includes.$*)
