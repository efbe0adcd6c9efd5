/*
 * One of LTTng-UST's ring buffers, read from its file. Each begins with a description of itself,
 * which is there so that its events can be had after a crash.
 */
#ifndef OFFTRACE_CLI_RECORD_RING_H
#define OFFTRACE_CLI_RECORD_RING_H

#include <glib.h>

struct ring;

/* A packet in a ring, header included. Writers reserve bytes in it, fill them, and commit them. */
struct ring_packet {
	const guint8 *bytes;
	gsize size;	   /* What was reserved. */
	gsize whole;	   /* Up to here all is committed. */
	gsize uncommitted; /* After `whole`, this many bytes are not: their writers died. */
};

/* NULL if the file is not a ring, or not yet. The ring stays readable if the file is removed. */
struct ring *ring_open(const char *path);
void ring_close(struct ring *ring);

/* How many packets the consumer has taken so far, or the writers have overwritten. */
guint64 ring_first(const struct ring *ring);

/* How many packets have been begun so far. */
guint64 ring_end(const struct ring *ring);

/* Whether the newest packet is in the last free slot. */
gboolean ring_is_full(const struct ring *ring);

/* The packet with a number from ring_first up to ring_end. */
struct ring_packet ring_packet(const struct ring *ring, guint64 number);

/* Marks every packet as read, so that waiting writers go on. Only once the consumer is dead. */
void ring_make_room(struct ring *ring);

#endif
