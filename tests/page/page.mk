# The browser for the page's tests, and the format, types and lint of its scripts.

TEST_PACKAGES += chromium chromium-driver python3-selenium

PAGE_TOOLS := build/page-lint
PAGE_TOOL = PATH="$(NODE_HOME)/bin:$$PATH" $(PAGE_TOOLS)/node_modules/.bin/
PRETTIER = $(PAGE_TOOL)prettier --print-width 120 --log-level warn ext/page/*.js

.PHONY: lint-page format-page

$(PAGE_TOOLS)/.installed: $(wildcard tests/page/lint/*) build/conda/nodejs/.installed
	mkdir -p $(@D) && cp tests/page/lint/* $(@D)
	cd $(@D) && PATH="$(NODE_HOME)/bin:$$PATH" npm ci --ignore-scripts --no-audit --no-fund
	touch $@

format: format-page
format-page: $(PAGE_TOOLS)/.installed
	$(PRETTIER) --write

lint: lint-page
lint-page: $(PAGE_TOOLS)/.installed
	$(PRETTIER) --check
	$(PAGE_TOOL)tsc --project ext/page
	$(PAGE_TOOL)eslint --config $(PAGE_TOOLS)/eslint.config.mjs ext/page/*.js
