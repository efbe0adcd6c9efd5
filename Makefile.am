# One Makefile for the whole tree: each folder adds to it from its own local.am.

ACLOCAL_AMFLAGS = -I build-aux
AM_CPPFLAGS = -I$(top_srcdir) -include config.h
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARNING_CFLAGS)
module_flags = -module -avoid-version -shared -Wl,-z,defs

# The runtime and its modules have a folder of their own, so that they never shadow the system's
# libomptarget by accident. Every part finds the others relative to itself.
deviceplugindir = $(pkglibdir)/plugins
babeltraceplugindir = $(libdir)/babeltrace2/plugins

include_HEADERS = plugins/offtrace-plugin.h src/runtime/offtrace.h

bin_PROGRAMS =
pkglib_LTLIBRARIES =
deviceplugin_LTLIBRARIES =
babeltraceplugin_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
check_PROGRAMS =
TESTS =
EXTRA_DIST = bootstrap
CLEANFILES =
BUILT_SOURCES =
INSTALL_HOOKS =
UNINSTALL_HOOKS =
CLEAN_HOOKS =

# Sources that more than one local.am adds to.
cli_sources =

include tracepoints/local.am
include src/util/local.am
include src/binary/local.am
include src/trace/local.am
include src/lttng/local.am
include src/check/local.am
include src/runtime/local.am
include src/runtime/shadow/local.am
include src/flang/local.am
include src/nvtx/local.am
include plugins/host/local.am
include plugins/cuda/local.am
include analysis/checks/local.am
include analysis/local.am
include src/cli/inspect/local.am
include src/cli/local.am
include src/bundle/local.am
include doc/local.am
include tests/local.am

clean-local: $(CLEAN_HOOKS)

# installed(FOLDER, MODULES, SUFFIX)
installed = $(foreach name,$(basename $(notdir $2)),'$(DESTDIR)$1/$(name)'$3)
installed_private = $(call installed,$(pkglibdir),$(pkglib_LTLIBRARIES),$1)
installed_plugins = $(call installed,$(deviceplugindir),$(deviceplugin_LTLIBRARIES),$1) \
	$(call installed,$(babeltraceplugindir),$(babeltraceplugin_LTLIBRARIES),$1)

# Libtool's .la files would tie an install to its prefix. Without them it cannot uninstall.
install-exec-hook:
	rm -f $(call installed_private,.la)
install-data-hook: $(INSTALL_HOOKS)
	rm -f $(call installed_plugins,.la)
uninstall-hook: $(UNINSTALL_HOOKS)
	rm -f $(call installed_private,.so*) $(call installed_plugins,.so)

# All of doc and tests is distributed, less what a build in the source tree leaves there.
dist-hook:
	cd '$(srcdir)' && find doc tests \( -name .deps -o -name .libs -o -name __pycache__ \
		-o -name program-cache -o -name .dirstamp -o -name build.json -o -name '*.o' \
		-o -name '*.l[oa]' -o -name '*.log' -o -name '*.trs' \
		$(patsubst %,-o -path %,$(check_PROGRAMS)) \) -prune -o -type f \
		-exec cp --parents --force --preserve=timestamps -t '$(abspath $(distdir))' {} +

print-bindir:
	@echo '$(bindir)'
