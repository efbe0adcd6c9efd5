/* Looks after a recording while the program runs, so that nothing on our side can hang it. */
#ifndef OFFTRACE_CLI_RECORD_WATCH_H
#define OFFTRACE_CLI_RECORD_WATCH_H

#include "src/cli/record/recording.h"

struct watch {
	unsigned int ticks;
	unsigned int frozen_ticks;
	unsigned int next_dump_tick;
	unsigned int rings;
	guint64 log_size; /* When it was last searched. */
};

/* The time between two calls of watch_tick. */
int watch_period_ms(const struct recording *recording);

/* Returns FALSE, with a loss, if the recording must end now. */
gboolean watch_tick(struct watch *watch, struct recording *recording);

/* A last look, as the recording ends in the ordinary way. */
void watch_end(struct recording *recording);

#endif
