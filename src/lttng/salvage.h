/*
 * What is done about a session's rings once something has died. A recording in which nothing dies
 * never opens them.
 */
#ifndef OFFTRACE_LTTNG_SALVAGE_H
#define OFFTRACE_LTTNG_SALVAGE_H

#include "src/lttng/writers.h"

struct salvage;

struct salvage_result {
	gboolean has_lost_events;     /* Finished ones, around one whose writer died. */
	gboolean has_unreadable_ring; /* Its layout is not known here. */
	gboolean is_out_of_room;
};

/* `rings` is the folder of their files, which LTTng lays out as it does the trace's. */
struct salvage *salvage_new(const char *rings, struct writers *writers);
void salvage_free(struct salvage *salvage);

/*
 * While the program runs: looks for writers that have died inside an event, and mends the packets
 * that they have left unfinished, which would otherwise jam their rings for everyone.
 */
void salvage_mend(struct salvage *salvage);

/* Whether any has so far, or one may have died unseen. */
gboolean salvage_has_deaths(struct salvage *salvage);

/* Call it before the daemons are killed, which may remove the files. Returns whether it found any.
 */
gboolean salvage_open_rings(struct salvage *salvage);

/* Whether any of those holds a packet that the consumer has not taken. */
gboolean salvage_has_packets(const struct salvage *salvage);

/* Once no daemon works on either, completes each stream below `output`, and the metadata. */
void salvage_complete_trace(struct salvage *salvage, const char *output);

/* Lets writers go on that wait for a consumer that is dead. */
void salvage_release_writers(struct salvage *salvage);

const struct salvage_result *salvage_result(const struct salvage *salvage);

/* Copies the metadata that the daemon keeps beside the rings to the file `name` of each trace. */
gboolean salvage_copy_metadata(const struct salvage *salvage, const char *output, const char *name);

#endif
