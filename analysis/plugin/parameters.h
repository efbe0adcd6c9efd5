/* A sink's parameters, as doc/report.md lists them. */
#ifndef OFFTRACE_PLUGIN_PARAMETERS_H
#define OFFTRACE_PLUGIN_PARAMETERS_H

#include <babeltrace2/babeltrace.h>

#include "analysis/output/format.h"

/* Its strings belong to the parameters, of which it holds a reference. */
struct settings {
	const bt_value *parameters;
	GPtrArray *analyses;	     /* Ends in NULL. */
	const struct format *format; /* NULL for a view. */
	struct options options;
	GPtrArray *suppressions; /* Or NULL. */
	const char *folder;	 /* Or NULL. */
	const bt_value *damage;	 /* An array of sentences, or NULL. */
};

/* `settings` starts as zeros, and must be cleared whatever the result. */
bool settings_parse(struct settings *settings, const char *class_name, const bt_value *parameters,
		    FILE *output, GError **error);
void settings_clear(struct settings *settings);

#endif
