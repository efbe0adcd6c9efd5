/*
 * A writer that dies inside an event leaves a hole in its packet, and LTTng gives up all that
 * other threads wrote after it. This finds the holes, and keeps the finished events around them.
 */
#ifndef OFFTRACE_LTTNG_TORN_H
#define OFFTRACE_LTTNG_TORN_H

#include "src/lttng/ring.h"
#include "src/trace/packet.h"

struct torn_packet {
	struct ring_packet packet;
	guint32 stream_class;
	guint64 earliest, latest; /* No event is outside these times. */
	const char *metadata;	  /* The trace's, as text. */
	const GArray *dead;	  /* The guint32 ids of threads that died inside an event. */
};

struct recovery {
	gboolean is_certain; /* No finished event can have been left out. */
	guint64 last_time;   /* Of the last event; 0 if none could be read. */
};

/* Appends the packet's finished events to `events`. */
struct recovery torn_packet_recover(const struct torn_packet *torn, GByteArray *events);

#endif
