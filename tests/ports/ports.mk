# make test-ports tries the other machines that docs/install.md names. Each has a target of its own too.
# They need Debian, whose packages give the libraries.

PORT_TESTS := tests/cases/test_cases.py tests/unit/test_unit.py --numprocesses=auto
PORT_FLAGS := -O2 -Werror

.PHONY: test-ports test-arm64 test-musl compile-macos test-wheel

test-ports: test-arm64 test-musl compile-macos test-wheel

# Each port has a sqlite3 shell of its own in build/PORT/shell, which the cases find on PATH.
port_test = $(MAKE) test BUILD=build/$(1) EXTENSION=build/$(1)/ftrace.so CFLAGS='$(PORT_FLAGS)' \
    TESTS='$(PORT_TESTS)' TEST_ENVIRONMENT='PATH="$(abspath build/$(1)/shell):$$$$PATH" $(2)'

ARM64_ROOT := $(abspath build/arm64/root)
ARM64_LIBRARIES := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu:$(ARM64_ROOT)/lib/aarch64-linux-gnu
# Through the root's own loader, since qemu's -L would also give the tests that root as "/".
ARM64_EMULATOR := qemu-aarch64 -E GCONV_PATH=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/gconv \
    $(ARM64_ROOT)/lib/ld-linux-aarch64.so.1 --library-path $(ARM64_LIBRARIES)
# These repeat a job thousands of times, which takes too long under emulation.
TOO_SLOW_TO_EMULATE := connections dat functions_memory out_of_memory

build/arm64/shell/sqlite3:
	.ci/apt-install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	tests/ports/fetch $(ARM64_ROOT) arm64 sqlite3 libsqlite3-dev zlib1g-dev libzstd-dev libarchive-dev
	mkdir -p $(@D)
	printf '#!/bin/sh\nexec $(ARM64_EMULATOR) $(ARM64_ROOT)/usr/bin/sqlite3 "$$@"\n' >$@
	chmod +x $@

test-arm64: PORT_TESTS += $(TOO_SLOW_TO_EMULATE:%=--deselect=tests/unit/test_unit.py::test_program[test_%])
test-arm64: build/arm64/shell/sqlite3
	+$(call port_test,arm64,FTRACE_EMULATOR="$(ARM64_EMULATOR)") CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
	    CPPFLAGS=--sysroot=$(ARM64_ROOT) LDFLAGS='--sysroot=$(ARM64_ROOT) -Wl,-rpath-link,$(ARM64_LIBRARIES)'

# Debian has musl, but no libraries built with it.
MUSL_ROOT := $(abspath build/musl/root)

build/musl/shell/sqlite3: tests/ports/build-musl-root
	.ci/apt-install musl-tools dpkg-dev tcl
	tests/ports/fetch $(MUSL_ROOT)/source source zlib libzstd bzip2 lz4 xz-utils libarchive sqlite3
	$< $(MUSL_ROOT)
	mkdir -p $(@D) && cp $(MUSL_ROOT)/bin/sqlite3 $@

test-musl: build/musl/shell/sqlite3
	+$(call port_test,musl) CC=musl-gcc CPPFLAGS='-isystem $(MUSL_ROOT)/include' \
	    LDFLAGS='-L$(MUSL_ROOT)/lib -Wl,-rpath,$(MUSL_ROOT)/lib'

# zig brings the headers of macOS. Those of the libraries are the same on every system.
ZIG := build/conda/zig/bin/zig
MACOS_TARGETS := aarch64-macos x86_64-macos

.PHONY: objects $(MACOS_TARGETS:%=compile-%)

objects: $(EXT_OBJECTS) $(ENGINE_OBJECTS)

build/macos/include:
	mkdir -p $@
	cp $(patsubst %,/usr/include/%.h,sqlite3 sqlite3ext zlib zconf zstd zstd_errors archive archive_entry) $@

compile-macos: $(MACOS_TARGETS:%=compile-%)

$(MACOS_TARGETS:%=compile-%): compile-%: build/macos/include build/conda/zig/.installed
	ZIG_GLOBAL_CACHE_DIR=build/macos/cache $(MAKE) objects SYSTEM=Darwin BUILD=build/macos/$* \
	    CC='$(ZIG) cc -target $*' CFLAGS='-O0 -fno-sanitize=all -Werror' CPPFLAGS='-isystem $<'

build/clean-root/.fetched:
	tests/ports/fetch $(@D) $$(dpkg --print-architecture) python3 python3-pip-whl python3-distutils
	touch $@

test-wheel: wheel build/clean-root/.fetched
	tests/ports/try-wheel build/clean-root $(DIST)/sqlite_ftrace-$(VERSION)-*.whl
