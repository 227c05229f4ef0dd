# `make run` needs only Python 3.11 or later. Pass flags with ARGS="--host 0.0.0.0".
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# One more process than two cores, since many tests wait for a server.
PYTEST := $(BIN)/pytest --quiet --numprocesses 3 --dist loadfile --no-loadscope-reorder
SYNC = $(UV) sync --frozen --inexact --compile-bytecode --python $(PYTHON)
WITHOUT_LABS := Some libraries for the labs could not be installed here. All else works, and a lab that lacks one says so.
LOCALE := frontend/locale/da/LC_MESSAGES
RETIRED := frontend/locale_retired/da/LC_MESSAGES

.PHONY: run test test-all check bundle translations manual reference screenshots

run: .venv/.runs
	@exec $(BIN)/server-sim serve $(ARGS)

# The quick tests, of every layer.
test: .venv/.tests
	$(PYTEST) -m "not slow" $(ARGS)

# Those, then the slow ones, and then the tests that use the database once more on PostgreSQL.
test-all: test
	$(PYTEST) -m slow $(ARGS)
	$(PYTEST) --postgresql $(ARGS)

check: .venv/.tests node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	node_modules/.bin/eslint frontend/static/commons

# Run it after editing a script of the student's page, and commit the bundle too.
bundle: .venv/.tests node_modules/.package-lock.json
	node_modules/.bin/esbuild frontend/static/commons/play/page.js --bundle --format=esm --minify \
		--target=safari16 --charset=utf8 --outfile=frontend/static/bundles/play.js --banner:js="$$($(BIN)/python -c \
		'from frontend.staticfiles import bundle_banner; print(bundle_banner("commons/play/page.js"))')"

# The manual as a site with search, in dist/manual. A broken link fails the build.
manual: .venv/.tests
	$(BIN)/zensical build --clean --strict

# Run it after changing a command, a policy or a public docstring, and commit the pages too.
reference: .venv/.tests
	$(BIN)/python -m scripts.reference

# Needs Chromium. Run it after changing how a page in the manual looks.
screenshots: .venv/.tests
	$(BIN)/python -m scripts.screenshots

# Needs GNU gettext. Run it again after editing the .po files, and commit the .mo files too.
# Old debriefs store their sentences in English, so a sentence that leaves the source is moved
# to the catalogue in RETIRED, where it keeps its translation.
translations: .venv/.tests
	msgcat --use-first --no-wrap -o $(RETIRED)/django.po $(LOCALE)/django.po $(RETIRED)/django.po
	for domain in django djangojs; do \
		$(BIN)/python manage.py makemessages --locale da --domain $$domain --no-location \
			--no-obsolete --no-wrap --ignore vendor --ignore bundles --ignore node_modules --ignore tests --ignore benchmarks --ignore dist || exit; \
		msgfmt --check --statistics -o $(LOCALE)/$$domain.mo $(LOCALE)/$$domain.po || exit; \
	done
	msgcomm --unique --force-po --no-wrap -o $(RETIRED)/django.po \
		$(RETIRED)/django.po $(LOCALE)/django.po $(LOCALE)/django.po
	msgattrib --translated --no-fuzzy --force-po --no-wrap -o $(RETIRED)/django.po $(RETIRED)/django.po
	msgfmt --check -o $(RETIRED)/django.mo $(RETIRED)/django.po

.venv/.runs: pyproject.toml uv.lock | $(UV)
	$(SYNC) --extra labs || { $(SYNC) && echo "$(WITHOUT_LABS)"; }
	@touch $@

.venv/.tests: pyproject.toml uv.lock | $(UV)
	$(SYNC) --extra labs --group dev
	@touch $@ .venv/.runs

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

$(UV):
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one with: make run PYTHON=python3.11")'
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet --disable-pip-version-check 'uv>=0.8,<1'
