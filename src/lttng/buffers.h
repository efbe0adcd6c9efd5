/* The sizes of the ring buffers, of which LTTng makes one for each channel and CPU. */
#ifndef OFFTRACE_LTTNG_BUFFERS_H
#define OFFTRACE_LTTNG_BUFFERS_H

#include "src/lttng/settings.h"

/* Both are powers of two. A ring without packets belongs to a channel that is not needed. */
struct ring_shape {
	guint64 packet_size;
	guint64 packets;
};

struct buffers {
	unsigned int cpus;
	struct ring_shape lifecycle;
	struct ring_shape steps;
	guint64 flight_size; /* What a flight recorder may take in all; or 0. */
	guint64 part_size;   /* At which a stream goes on in a new file; or 0. */
	guint64 dump_size;   /* What a state dump's mappings may take; 0 for no limit. */
};

/* The best buffers that fit in `room` bytes, or the smallest if none do. */
struct buffers buffers_plan(const struct settings *settings, const struct budget *budget,
			    unsigned int cpus, guint64 room);

guint64 buffers_total_size(const struct buffers *buffers);

/* How many descriptors a recorded process holds for them. */
unsigned int buffers_program_descriptors(const struct buffers *buffers);

/* How many a daemon needs, before those for each recorded process. */
unsigned int buffers_daemon_descriptors(const struct buffers *buffers);

#endif
