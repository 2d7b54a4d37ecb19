# make test-hosts installs the extension outside the checkout, and loads it from each host of docs/hosts.md.

HOST_PACKAGES := git g++ dpkg-dev python3-venv python3-pandas python3-distributed mypy \
    libxerial-sqlite-jdbc-java $(if $(shell command -v javac),,default-jdk-headless)
CONDA_PACKAGES_nodejs := nodejs=22
# One environment has the Python hosts that Debian lacks.
CONDA_PACKAGES_datasette := datasette pip ipython polars python-duckdb pyarrow
NODE_HOME := $(abspath build/conda/nodejs)

.PHONY: test-hosts

# Built from source, against that Node's own headers, so that nothing but npm packages is downloaded.
build/hosts/.installed: tests/hosts/package.json tests/hosts/package-lock.json build/conda/nodejs/.installed
	.ci/apt-install g++
	mkdir -p $(@D) && cp $(filter %.json,$^) $(@D)
	cd $(@D) && export PATH="$(NODE_HOME)/bin:$$PATH" npm_config_nodedir=$(NODE_HOME) && \
	    npm ci --ignore-scripts --no-audit --no-fund && MAKEFLAGS=-s CFLAGS='-O0 -w' CXXFLAGS='-O0 -w' \
	    npm --prefix node_modules/better-sqlite3 run -s build-release -- --python=$(PYTHON) --jobs=max
	touch $@

test-hosts: $(EXTENSION) build/conda/datasette/.installed build/hosts/.installed
	.ci/apt-install $(TEST_PACKAGES) $(HOST_PACKAGES)
	MAKEFLAGS= PYTHONPATH=tests $(PYTEST) tests/hosts
