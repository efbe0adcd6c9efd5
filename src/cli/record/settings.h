/* What the user asked of a recording, and the options that `run` and `attach` share. */
#ifndef OFFTRACE_CLI_RECORD_SETTINGS_H
#define OFFTRACE_CLI_RECORD_SETTINGS_H

#include <glib.h>
#include <sys/types.h>

#include "tracepoints/events.h"

#define KIB ((guint64)1024)
#define MIB (KIB * KIB)

struct settings {
	enum event_level level;
	gboolean flight_recorder;
	guint64 ring_size; /* For all CPUs together; 0 to have it chosen. */
	guint64 max_size;  /* 0 for no limit. */
	const char *relay;
	/* For `attach`: the process, and the folder in which it looks for a session daemon. */
	pid_t attached;
	const char *lttng_home;
};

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
	 "Stop recording when the trace is this large, such as 500M or 2G", "SIZE"}, \
	{"relay", 0, 0, G_OPTION_ARG_STRING, &(typed).relay, \
	 "Stream the events to the lttng-relayd at net://HOST[:PORT:PORT]", "URL"}
/* clang-format on */

/* `settings` borrows strings from `typed`. */
gboolean settings_parse(struct settings *settings, const struct setting_options *typed,
			GError **error);

/* The level's name, as --events takes it. */
const char *settings_level_name(enum event_level level);

/* Reads the value of `option`, a positive number of seconds. NULL gives 0. */
gboolean settings_parse_seconds(const char *option, const char *text, double *seconds,
				GError **error);

#endif
