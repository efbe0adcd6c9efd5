/* The options that `run` and `attach` share. */
#ifndef OFFTRACE_CLI_LAUNCH_OPTIONS_H
#define OFFTRACE_CLI_LAUNCH_OPTIONS_H

#include "src/lttng/settings.h"

/* The options as they were typed. */
struct setting_options {
	char *output;
	char *events;
	gboolean flight_recorder;
	char *ring_size;
	char *max_size;
	char *relay;
};

/* clang-format off */
#define SETTING_OPTION_ENTRIES(typed) \
	{"output", 'o', 0, G_OPTION_ARG_FILENAME, &(typed).output, \
	 "Keep the trace in this new or empty folder", "DIR"}, \
	{"events", 0, 0, G_OPTION_ARG_STRING, &(typed).events, \
	 "What to record: lifecycle, constructs or all (the default)", "LEVEL"}, \
	{"flight-recorder", 0, 0, G_OPTION_ARG_NONE, &(typed).flight_recorder, \
	 "Keep only the last events, and never make the program wait", NULL}, \
	{"ring-size", 0, 0, G_OPTION_ARG_STRING, &(typed).ring_size, \
	 "The size of the buffers in memory; 32M by default for a flight recorder", "SIZE"}, \
	{"max-size", 0, 0, G_OPTION_ARG_STRING, &(typed).max_size, \
	 "The most that the trace may take, or none; by default 2G or a tenth of the disk's room", "SIZE"}, \
	{"relay", 0, 0, G_OPTION_ARG_STRING, &(typed).relay, \
	 "Stream the events to the lttng-relayd at net://HOST[:PORT:PORT]", "URL"}
/* clang-format on */

/* `settings` borrows strings from `typed`. */
gboolean settings_parse(struct settings *settings, const struct setting_options *typed,
			GError **error);

/* Reads the value of `option`, a positive number of seconds. NULL gives 0. */
gboolean settings_parse_seconds(const char *option, const char *text, double *seconds,
				GError **error);

#endif
