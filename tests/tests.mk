# The tests, the same tests under sanitizers, and the lint.

UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c)))
# Routes the project's allocations through tests/unit/failing_memory.c.
WRAPPED := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc
$(BUILD)/tests/unit/test_connections: private WRAPPED += -Wl,--wrap=pthread_mutex_lock
PYTEST = FTRACE_BUILD=$(BUILD) FTRACE_EXTENSION=$(EXTENSION) $(PYTHON) -m pytest -q -p no:cacheprovider
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

C_FILES = $(sort $(shell find ext parsers tests -name '*.[ch]'))
SCRIPTS = $(shell grep -rlE '^.!/bin/(ba)?sh' .ci ext tests)

.PHONY: test test-programs test-sanitizers test-threads test-newest-sqlite lint lint-tools tidy format

# With musl the linker takes the libraries for callers of the wrappers too, and wants those visible.
$(BUILD)/tests/unit/failing_memory.o $(BUILD)/tests/unit/test_connections.o: private COMPILE += -fvisibility=default

$(BUILD)/everything.a: $(EXT_OBJECTS) $(ENGINE_OBJECTS) $(UNIT_SUPPORT)
	@rm -f $@ && $(AR) qcs $@ $^

$(UNIT_PROGRAMS): %: %.o $(BUILD)/tests/unit/failing_memory.o $(BUILD)/everything.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $(WRAPPED) -o $@ $^ -lsqlite3 $(LIBS)

test-programs: $(EXTENSION) $(UNIT_PROGRAMS)

# The whole suite runs on every core. TESTS narrows the run: make test TESTS='tests/cases/test_cases.py -k fence'
TESTS ?= tests --ignore=tests/hosts --numprocesses=auto
test: test-programs
	$(TEST_ENVIRONMENT) $(PYTEST) $(TESTS)

# Python leaks by design, so leaks are looked for in the programs that it starts: see tests/support/__init__.py.
test-sanitizers:
	$(MAKE) test CC=gcc BUILD=build/asan EXTENSION=build/asan/ftrace.so CFLAGS='$(SANITIZE)' \
	    TEST_ENVIRONMENT='ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=$(shell gcc -print-file-name=libasan.so)'

# ThreadSanitizer's build is also the one without vector instructions, and must read what the usual one reads.
# setarch: the sanitizer cannot cope with the address randomisation of newer kernels.
test-threads: $(BUILD)/tests/unit/test_connections
	$(MAKE) CC=gcc BUILD=build/tsan CFLAGS='-O1 -g -fsanitize=thread -DFTRACE_PORTABLE' \
	    build/tsan/tests/unit/test_first_load build/tsan/tests/unit/test_connections
	setarch -R build/tsan/tests/unit/test_first_load
	$< >$(BUILD)/digest
	setarch -R build/tsan/tests/unit/test_connections >build/tsan/digest
	cmp $(BUILD)/digest build/tsan/digest

# Debian has neither ruff nor the newest SQLite, so they come from conda-forge.
build/conda/%/.installed:
	@command -v micromamba >/dev/null || { echo "This target needs micromamba on PATH." >&2; exit 1; }
	micromamba create -y -q -p $(abspath $(@D)) -c conda-forge --override-channels $(or $(CONDA_PACKAGES_$*),$*)
	touch $@

# Only libsqlite3 is taken from that folder, for Python and the C tests.
# It runs the tests that depend on how SQLite plans and runs a query.
SQLITE_TESTS := tests/cases tests/docs tests/query tests/reports tests/session
test-newest-sqlite: build/conda/sqlite/.installed test-programs
	mkdir -p build/conda/libsqlite3 && ln -sf ../sqlite/lib/libsqlite3.so.0 build/conda/libsqlite3/
	build/conda/sqlite/bin/sqlite3 --version
	$(MAKE) test TESTS='$(SQLITE_TESTS) --numprocesses=auto' TEST_ENVIRONMENT=\
	'PATH="$(abspath build/conda/sqlite/bin):$$$$PATH" LD_LIBRARY_PATH=$(abspath build/conda/libsqlite3)'

# Each minor release may format or lint differently.
CONDA_PACKAGES_ruff := ruff=0.16
RUFF := build/conda/ruff/bin/ruff

lint-tools: build/conda/ruff/.installed
	.ci/apt-install clang clang-format clang-tidy mypy python3-markupsafe shellcheck

format: lint-tools
	@clang-format -i $(C_FILES)
	$(RUFF) format -q .

# clang-tidy takes minutes, so each file is a target of its own, and is checked again only if it or a header changed.
# The analyser follows a ninth of its usual number of paths through each function, which keeps CI short.
ANALYSER_BUDGET ?= -Xclang -analyzer-config -Xclang max-nodes=25000
TIDY_MARKS = $(patsubst %.c,$(BUILD)/tidy/%.passed,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%.passed: %.c .clang-tidy | $(EXTENSION)
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.passed=.d) $<
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(ANALYSER_BUDGET) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

tidy: $(TIDY_MARKS)

lint: lint-tools $(EXTENSION)
	@clang-format --dry-run -Werror $(C_FILES)
	$(RUFF) format --check .
	$(RUFF) check .
	$(PYTHON) -m mypy --strict --cache-dir build/mypy ext/packaging/python
	shellcheck $(SCRIPTS)
	$(MAKE) --keep-going $(if $(findstring jobserver,$(MAKEFLAGS)),,--jobs=$$(nproc)) tidy

-include $(TIDY_MARKS:.passed=.d) $(UNIT_PROGRAMS:=.d) $(UNIT_SUPPORT:.o=.d)
