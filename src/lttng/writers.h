/* The keeper's side of the table of writers, which tracepoints/writer_table.h describes. */
#ifndef OFFTRACE_LTTNG_WRITERS_H
#define OFFTRACE_LTTNG_WRITERS_H

#include <jansson.h>

#include "src/lttng/workspace.h"
#include "tracepoints/writer_table.h"

/* How long a thread waits for room in a ring, before it drops its event and the keeper acts. */
#define BLOCKING_SECONDS 4

struct writers;

/* Makes the table, and puts it where the recorded processes look for it. */
struct writers *writers_new(const struct workspace *workspace, const struct settings *settings,
			    GError **error);
void writers_free(struct writers *writers);

/* Sets the clock by which the writers measure their waits. */
void writers_tick(struct writers *writers);

gboolean writers_have(const struct writers *writers, enum writer_trouble trouble);

/* How many rows have ever had an owner. */
unsigned int writers_count(const struct writers *writers);

/* The least that the recorded events take in the trace. */
guint64 writers_bytes(const struct writers *writers);

/* Makes them wait once they have written this many bytes in all; G_MAXUINT64 lets them run. */
void writers_allow(struct writers *writers, guint64 bytes);

/* Whether they have used that up. */
gboolean writers_are_waiting(const struct writers *writers);

/* Adds the guint32 id of each thread that has died inside an event since the last call. */
void writers_collect_dead(struct writers *writers, GArray *dead);

/* Whether any thread that has written is still alive. After writers_collect_dead. */
gboolean writers_are_alive(const struct writers *writers);

/* Waits a moment for each thread to leave the event that it is in now. Returns whether all did. */
gboolean writers_await_progress(const struct writers *writers);

/* The sums as doc/trace-format.md has them, for the caller to own; NULL if they are not whole. */
json_t *writers_list_sums(const struct writers *writers);

#endif
