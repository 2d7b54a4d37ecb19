# Ways to get the extension to its users. docs/install.md describes them.

VERSION := $(shell sed -n 's/.*FTRACE_VERSION "\(.*\)"/\1/p' ext/version.h)
PREFIX ?= /usr
DIST ?= build/dist

.PHONY: install uninstall deb static wheel carried-packages

# The dynamic linker searches /usr/lib itself. Elsewhere it asks ldconfig's cache, which lists only what is
# reached through a name that starts with "lib".
CACHE_LINK = $(if $(filter /usr,$(PREFIX)),,libsqlite-ftrace.so)
UPDATE_CACHE = $(if $(CACHE_LINK),$(if $(DESTDIR),,[ ! -w /etc ] || /sbin/ldconfig))

# The commands are links to scripts that lie beside the Python package, where Python finds it.
COMMANDS := ftrace-report ftrace-export
COMMANDS_HOME = $(DESTDIR)$(PREFIX)/lib/sqlite-ftrace

install: $(EXTENSION)
	umask 022 && mkdir -p '$(COMMANDS_HOME)/sqlite_ftrace' '$(DESTDIR)$(PREFIX)/bin'
	install -m 644 $(EXTENSION) '$(DESTDIR)$(PREFIX)/lib/ftrace.so'
	install -m 644 ext/packaging/python/sqlite_ftrace/*.py '$(COMMANDS_HOME)/sqlite_ftrace'
	ln -sf ../../ftrace.so '$(COMMANDS_HOME)/sqlite_ftrace/'
	set -e; for name in $(COMMANDS); do \
	    sed "1s|/usr/bin/python3|$$(command -v '$(PYTHON)' || echo '$(PYTHON)')|" ext/packaging/python/$$name >'$(COMMANDS_HOME)'/$$name; \
	    chmod 755 '$(COMMANDS_HOME)'/$$name; \
	    ln -sf ../lib/sqlite-ftrace/$$name '$(DESTDIR)$(PREFIX)/bin/'; \
	done
	$(if $(CACHE_LINK),ln -sf ftrace.so '$(DESTDIR)$(PREFIX)/lib/$(CACHE_LINK)')
	$(UPDATE_CACHE)
	@[ -n '$(DESTDIR)' ] || ! command -v sqlite3 >/dev/null || sqlite3 :memory: '.load ftrace' 2>/dev/null || \
	    echo 'The dynamic linker does not search $(PREFIX)/lib. Add it to LD_LIBRARY_PATH, or load by full path.'

uninstall:
	rm -f $(foreach file,lib/ftrace.so $(COMMANDS:%=bin/%) $(CACHE_LINK:%=lib/%),'$(DESTDIR)$(PREFIX)/$(file)')
	rm -rf '$(COMMANDS_HOME)'
	$(UPDATE_CACHE)

# dpkg-shlibdeps and dpkg-gencontrol read ./debian, so they run in a staging folder.
DEB_STAGE := build/deb
deb: $(EXTENSION)
	.ci/apt-install dpkg-dev
	rm -rf $(DEB_STAGE)
	install -d -m 755 $(DEB_STAGE)/debian/tmp/DEBIAN $(DIST)
	$(MAKE) install PREFIX=/usr PYTHON=/usr/bin/python3 DESTDIR=$(DEB_STAGE)/debian/tmp
	strip --strip-unneeded $(DEB_STAGE)/debian/tmp/usr/lib/ftrace.so
	install -D -m 644 -t $(DEB_STAGE)/debian/tmp/usr/share/doc/sqlite-ftrace README.md
	install -D -m 644 -t $(DEB_STAGE)/debian/tmp/usr/share/doc/sqlite-ftrace/docs docs/*
	$(if $(ELFUTILS_LIBS),install -m 644 /usr/share/doc/libiberty-dev/copyright \
	    $(DEB_STAGE)/debian/tmp/usr/share/doc/sqlite-ftrace/copyright.libiberty)
	cp ext/packaging/debian.control $(DEB_STAGE)/debian/control
	printf 'sqlite-ftrace (%s) unstable; urgency=low\n\n  * Release.\n\n -- %s  %s\n' $(VERSION) \
	    "$$(sed -n 's/^Maintainer: //p' ext/packaging/debian.control)" "$$(date -R)" >$(DEB_STAGE)/debian/changelog
	cd $(DEB_STAGE) && dpkg-shlibdeps debian/tmp/usr/lib/ftrace.so && dpkg-gencontrol
	dpkg-deb --root-owner-group --build $(DEB_STAGE)/debian/tmp $(DIST)

# The wheel carries its libraries, and the static library those that libarchive brings. That takes their static
# builds, which Debian has. CARRY=no leaves them all to the system.
CARRY ?= $(if $(shell command -v dpkg),yes,no)
ARCHIVE_LIBRARIES := archive nettle lzma bz2 lz4
CARRIED_PACKAGES := libarchive-dev nettle-dev liblzma-dev libbz2-dev liblz4-dev zlib1g-dev libzstd-dev
ifeq ($(CARRY),yes)
CARRIED_STREAMS := $(BUILD)/ext/packaging/carried_streams.o
carried = -Wl,--wrap=stdin,--wrap=stdout,--wrap=stderr,--exclude-libs,ALL $(1:%=-l:lib%.a)
endif

carried-packages:
	$(if $(CARRIED_STREAMS),.ci/apt-install $(CARRIED_PACKAGES) patchelf)

# One object, with all but the entry point made local, so that our names cannot clash with the program's.
$(BUILD)/ftrace.o: $(EXT_OBJECTS) $(ENGINE_OBJECTS) $(CARRIED_STREAMS) | carried-packages
	@$(CC) -r -nostdlib -o $@ $^ $(call carried,$(ARCHIVE_LIBRARIES))
	@objcopy --keep-global-symbol=sqlite3_ftrace_init $@

# elfutils and libiberty are under the LGPL, so a program has to ask for them, and links them itself.
static:
	$(MAKE) ELFUTILS=$(if $(filter command line,$(origin ELFUTILS)),$(ELFUTILS),no) BUILD=build/static CPPFLAGS='$(CPPFLAGS) -DSQLITE_CORE' build/static/ftrace.o
	install -D -m 644 -t $(DIST) ext/packaging/ftrace.h
	rm -f $(DIST)/libftrace.a && $(AR) qcs $(DIST)/libftrace.a build/static/ftrace.o

# For the same reason the wheel has them as files of their own, which its user can replace. libiberty comes only
# as a static library, so its demanglers are made into a shared one.
CARRIED_LGPL := $(if $(CARRIED_STREAMS),$(if $(ELFUTILS_LIBS),libdw-dev libiberty-dev))
CARRIED_LICENCES := $(patsubst %,/usr/share/doc/%/copyright,$(CARRIED_PACKAGES) $(CARRIED_LGPL)) \
    $(if $(CARRIED_LGPL),$(addprefix /usr/share/common-licenses/,GPL-2 GPL-3 LGPL-2.1 LGPL-3))

$(BUILD)/wheel/libiberty.so:
	@mkdir -p $(@D)
	@$(CC) -shared -s -Wl,-soname,$(@F),-u,cplus_demangle_v3_callback,-u,rust_demangle_callback -o $@ -l:libiberty.a

$(BUILD)/wheel/ftrace.so: $(EXT_OBJECTS) $(ENGINE_OBJECTS) $(CARRIED_STREAMS) \
    | carried-packages $(if $(CARRIED_LGPL),$(BUILD)/wheel/libiberty.so)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) -s -o $@ $^ $(call carried,$(ARCHIVE_LIBRARIES) zstd z) \
	    $(if $(CARRIED_STREAMS),-Xlinker --as-needed) -L$(@D) $(LIBS)
	@$(if $(CARRIED_LGPL),ext/packaging/carry-libraries $@)

# Debian's Python makes no virtual environment, which pip needs there, without this package.
PACKAGES += $(if $(filter wheel,$(MAKECMDGOALS)),python3-venv)

wheel: $(BUILD)/wheel/ftrace.so
	mkdir -p $(DIST)
	$(PYTHON) -B ext/packaging/python/backend.py $(DIST) $< $(if $(CARRIED_STREAMS),$(CARRIED_LICENCES))
