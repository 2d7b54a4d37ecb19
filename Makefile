# make          builds ./ftrace.so
# make deps     installs the Debian or Ubuntu packages that are missing
# make demo     answers two questions about a real trace
# docs/development.md lists the other targets.

BUILD ?= build/release
EXTENSION ?= ftrace.so
CFLAGS ?= -O2 -g
# Debian's own Python can load SQLite extensions; one from pyenv often cannot.
PYTHON ?= /usr/bin/python3

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-missing-field-initializers
INSTALLING := $(filter deps,$(MAKECMDGOALS))
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -I$(BUILD) $(WARNINGS)
# Vectorising a pair of words, such as a span, makes the loads that follow stall.
COMPILE = $(CC) $(SOURCE_FLAGS) -fPIC $(DIRECT_CALLS) -fno-tree-slp-vectorize -fvisibility=hidden -pthread $(CPPFLAGS) $(CFLAGS)
LIBS = $(ELFUTILS_LIBS) -larchive -lz -lzstd -lm -pthread

SYSTEM ?= $(shell uname -s)
ifeq ($(SYSTEM),Darwin)
SHARED := -dynamiclib -liconv
# It is the name that SQLite tries there.
AFTER_LINKING = ln -sf $(@F) $(@:.so=.dylib)
else
DIRECT_CALLS := -fno-plt
# nodelete: SQLite unloads an extension whose start-up ran out of memory, but keeps what it had registered.
# soname: it is the name under which ldconfig lists the installed file.
SHARED := -shared -Wl,-z,nodelete,-soname,ftrace.so,--exclude-libs,libiberty.a
endif

# elfutils and libiberty name the functions of programs. Where their headers are missing, the build goes without.
ELFUTILS_PROBE := $(CC) $(CPPFLAGS) -E -include elfutils/libdw.h -include libiberty/demangle.h -x c /dev/null
ELFUTILS ?= $(if $(INSTALLING),yes,$(shell $(ELFUTILS_PROBE) >/dev/null 2>&1 && echo yes))
ifeq ($(ELFUTILS),yes)
ELFUTILS_LIBS := -ldw -lelf -liberty
LEFT_OUT := parsers/symbols/without_elfutils.c
else
LEFT_OUT := parsers/symbols/elfutils/%
endif

ENGINE_SOURCES := $(filter-out $(LEFT_OUT),$(sort $(shell find parsers -name '*.c')))
EXT_SOURCES := $(sort $(shell find ext -name '*.c' ! -path 'ext/packaging/*'))
ENGINE_OBJECTS := $(ENGINE_SOURCES:%.c=$(BUILD)/%.o)
EXT_OBJECTS := $(EXT_SOURCES:%.c=$(BUILD)/%.o)

REGISTRY_LISTS := $(patsubst %,$(BUILD)/%.list,event_family table sql_function trace_format)

.PHONY: all deps demo docs clean force
.DELETE_ON_ERROR:

all: $(EXTENSION)

$(EXTENSION): $(EXT_OBJECTS) $(ENGINE_OBJECTS)
	@echo LD $@
	@$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -o $@ $^ $(LIBS)
	@$(AFTER_LINKING)

$(BUILD)/%.o: %.c $(BUILD)/flags | $(REGISTRY_LISTS)
	@mkdir -p $(@D)
	@echo CC $<
	@$(COMPILE) -MMD -MP -c -o $@ $<

# Changes when the compiler or its flags do, so that objects of two configurations are never mixed.
$(BUILD)/flags: force | $(INSTALLING)
	@mkdir -p $(@D)
	@echo '$(COMPILE)' | cmp -s - $@ || echo '$(COMPILE)' >$@

# TYPE.list names each `const struct TYPE` that the sources define, and changes only when those do.
$(REGISTRY_LISTS): $(BUILD)/%.list: force
	@mkdir -p $(@D)
	@sed -n 's/^const struct $* \([a-z0-9_]*\) =.*/REGISTER(\1)/p' $(ENGINE_SOURCES) $(EXT_SOURCES) >$@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

PACKAGES := gcc libc6-dev libsqlite3-dev zlib1g-dev libzstd-dev libarchive-dev libdw-dev libelf-dev libiberty-dev sqlite3 python3
TEST_PACKAGES := python3-pytest python3-pytest-xdist python3-scipy zstd xz-utils bzip2 lz4 zip unzip trace-cmd g++ linux-perf

deps:
	@.ci/apt-install $(PACKAGES) $(if $(filter test%,$(MAKECMDGOALS)),$(TEST_PACKAGES))

SQLITE = sqlite3 -batch -bail -init /dev/null -cmd '.load $(abspath $(EXTENSION))'

demo: $(EXTENSION)
	@$(SQLITE) -box :memory: '.read docs/demo.sql'

docs: $(EXTENSION)
	@$(SQLITE) :memory: '.read docs/reference.sql' >docs/reference.md

clean:
	rm -rf build ftrace.so ftrace.dylib

include $(sort $(wildcard ext/*/*.mk tests/*.mk tests/*/*.mk))
-include $(ENGINE_OBJECTS:.o=.d) $(EXT_OBJECTS:.o=.d)
