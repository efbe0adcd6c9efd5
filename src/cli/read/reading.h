/* One reading of a trace by one of the plugin's sinks. */
#ifndef OFFTRACE_CLI_READ_READING_H
#define OFFTRACE_CLI_READ_READING_H

#include "src/cli/read/babeltrace.h"
#include "src/cli/read/report_command.h"

struct reading {
	const char *sink_class;
	bt_value *parameters; /* The sink's. The reading adds to them. */
	const char *source;   /* A folder, or the URL of a live session. */
	FILE *output;
	bool streams; /* It prints as it reads. */
};

/* Says on stderr what goes wrong. */
enum verdict reading_run(const struct reading *reading);

/* Whether the sink takes the parameters. Says why not on stderr. */
bool reading_check(const char *sink_class, const bt_value *parameters);

#endif
