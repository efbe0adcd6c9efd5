#include "src/cli/layout.h"

#include <glib.h>

/* Leads from the executable's folder to the runtime's as configure's bindir leads to its libdir. */
char *layout_runtime_path(const char *name)
{
	g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *bindir = executable ? g_path_get_dirname(executable) : g_strdup(BINDIR);
	g_autofree char *relative = g_build_filename(BINDIR_TO_LIBDIR, PACKAGE, name, NULL);

	return g_canonicalize_filename(relative, bindir);
}
