/* What the offtrace command hands to a sink as its initialisation data. Other users give none. */
#ifndef OFFTRACE_PLUGIN_LINK_H
#define OFFTRACE_PLUGIN_LINK_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct sink_link {
	FILE *output;
	/* Called as the reading goes on, and with UINT64_MAX at its end. Or NULL. */
	void (*show_progress)(void *context, uint64_t packets);
	void *context;

	/* Set by the sink: the report has an error or a warning, or is incomplete. */
	bool is_faulty;
};

#endif
