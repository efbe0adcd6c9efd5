/* Looks after a recording while the program runs, so that nothing on our side can harm it. */
#ifndef OFFTRACE_CLI_KEEPER_WATCH_H
#define OFFTRACE_CLI_KEEPER_WATCH_H

#include "src/cli/keeper/recording.h"

/* Time is counted in ticks, so that a job that was suspended does not look stalled. */
struct watch {
	unsigned int period_ms;
	guint64 now_ms;
	guint64 frozen_ms;
	guint64 next_dump_ms;
	guint64 room_measured_ms, trimmed_ms;
	guint64 written_when_trimmed;
	unsigned int described_writers; /* Their number when the metadata was last copied. */
};

void watch_start(struct watch *watch, const struct recording *recording);

/* Call it every `period_ms`. Returns FALSE, with a loss, if the recording must end now. */
gboolean watch_tick(struct watch *watch, struct recording *recording);

/* A last look, as the recording ends in the ordinary way. */
void watch_end(struct recording *recording);

#endif
