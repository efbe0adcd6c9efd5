/* What the user asked of a recording. */
#ifndef OFFTRACE_LTTNG_SETTINGS_H
#define OFFTRACE_LTTNG_SETTINGS_H

#include <sys/types.h>

#include "src/trace/budget.h"
#include "tracepoints/events.h"

struct settings {
	enum event_level level;
	gboolean flight_recorder;
	gboolean overwrites; /* An earlier trace in the folder. */
	guint64 ring_size;   /* For all CPUs together; 0 to have it chosen. */
	guint64 max_size;    /* Bytes, BUDGET_DEFAULT or BUDGET_NONE. */
	const char *relay;
	/* For `attach`: the process, and the folder in which it looks for a session daemon. */
	pid_t attached;
	const char *lttng_home;
};

/* The level's name, as --events takes it. */
static inline const char *settings_level_name(enum event_level level)
{
	if (level == LEVEL_LIFECYCLE)
		return "lifecycle";
	return level == LEVEL_CONSTRUCT ? "constructs" : "all";
}

#endif
