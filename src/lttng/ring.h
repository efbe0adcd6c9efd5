/*
 * One of LTTng-UST's ring buffers, in its file. This is the only code that knows their layout, and
 * it is used only after a process or a daemon has died.
 */
#ifndef OFFTRACE_LTTNG_RING_H
#define OFFTRACE_LTTNG_RING_H

#include <glib.h>

struct ring;

/* A packet in a ring, header included. Writers reserve bytes in it, fill them, and commit them. */
struct ring_packet {
	const guint8 *bytes;
	gsize capacity;
	gsize size;	   /* What was reserved. It is stale if whoever closed the packet died. */
	gsize whole;	   /* Up to here all is committed. */
	gsize uncommitted; /* After `whole`, this many bytes are not, padding included. */
	gboolean is_closed;
};

/* NULL if the file is no ring of a version that is known here. It may then be removed. */
struct ring *ring_open(const char *path);
void ring_close(struct ring *ring);

/*
 * From LTTng 2.15 on, a packet has one writer at a time, so only its last event can be unfinished.
 * LTTng then also mends it itself.
 */
gboolean ring_has_sole_writers(const struct ring *ring);

/* How many packets the consumer has taken so far, or the writers have overwritten. */
guint64 ring_first(const struct ring *ring);

/* How many packets have been begun so far. */
guint64 ring_end(const struct ring *ring);

/* How many it holds at a time. */
guint64 ring_capacity(const struct ring *ring);

/* The packet with a number from ring_first up to ring_end; for another, what is in its slot. */
struct ring_packet ring_packet(const struct ring *ring, guint64 number);

/* Marks every packet as read, so that waiting writers go on. Only once the consumer is dead. */
void ring_make_room(struct ring *ring);

/* The next two are for a ring without sole writers. */

/* Whether the packet's last writer has handed it to the consumer. */
gboolean ring_is_delivered(const struct ring *ring, guint64 number);

/*
 * Puts `packet` in the place of a closed one on which no living thread works, and delivers it.
 * Fails, having changed nothing, if the ring is not laid out as expected.
 */
gboolean ring_deliver(struct ring *ring, guint64 number, const GByteArray *packet);

#endif
