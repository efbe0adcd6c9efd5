/*
 * The table of writers: a file that a recording's keeper makes, and every recorded process maps.
 * It tells the keeper what LTTng's interfaces do not: who died inside an event, how much was
 * written, and who could not write. A recording by plain LTTng has none.
 */
#ifndef OFFTRACE_WRITER_TABLE_H
#define OFFTRACE_WRITER_TABLE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "tracepoints/events.h"

/* Both are below the process's LTTNG_HOME. The second takes its process id. */
#define WRITERS_PATH "offtrace-writers"
#define WRITERS_PATH_FOR_ATTACH ".lttng/offtrace-writers-%d"

#define WRITERS_VERSION 1

/* LTTng puts an id and 32 bits of time before each event, and sometimes more. */
#define SHORTEST_EVENT_HEADER 6
#define LEVEL_COUNT 3

/* A thread's row. Only its owner writes to it, and the counters go on under the next owner. */
struct writer {
	/* Robust, and held for the thread's life, so that the kernel marks its end. */
	pthread_mutex_t is_alive;
	_Atomic uint32_t tid;
	_Atomic uint32_t open_events; /* More than 1 only in a signal handler. */
	_Atomic uint64_t events;
	_Atomic uint64_t bytes[LEVEL_COUNT]; /* Of the events that LTTng took. */
	uint64_t unannounced_bytes;
} __attribute__((aligned(64)));

enum writer_trouble {
	TROUBLE_NO_ROW = 0x1,	     /* A thread writes without a row, since all were taken. */
	TROUBLE_LOW_LIMIT = 0x2,     /* A process stayed out, to keep what its limits allow it. */
	TROUBLE_NO_BUFFERS = 0x4,    /* A process started, and LTTng did not record it. */
	TROUBLE_STALLED = 0x8,	     /* A thread waited in vain for the consumer to make room. */
	TROUBLE_DISCONNECTED = 0x10, /* A process took one of LTTng's descriptors for itself. */
	TROUBLE_RETRIED = 0x20,	     /* LTTng counts an event as discarded that was tried again. */
	TROUBLE_DROPPED = 0x40,	     /* One was discarded for good. */
	TROUBLE_NO_SUM = 0x80,	     /* The sums lack something. */
};

struct writer_table {
	uint32_t version;
	uint32_t capacity;
	bool is_for_all_processes; /* Not only for the one that was attached to. */
	uint32_t level;		   /* enum event_level */
	uint32_t descriptors;	   /* What a recorded process holds, */
	uint64_t mapped_bytes;	   /* and what it maps. */
	uint64_t dump_limit;	   /* A state dump of more mappings is folded; 0 for no limit. */
	uint32_t patience_ms; /* How long a thread waits for a packet that another left open. */
	uint32_t stall_ms;    /* A wait for room of this length is TROUBLE_STALLED. */

	_Atomic uint32_t clock_ms; /* The keeper's, since reading one would cost each event. */
	_Atomic uint32_t used;	   /* Rows from here on have never had an owner. */
	_Atomic uint32_t troubles;
	/* Steps wait while the first exceeds the second, so that the trace cannot outrun its
	 * budget. */
	_Atomic uint64_t announced_bytes, allowed_bytes;
	uint32_t sum_capacity; /* Of the site_sums.h behind the rows: a power of two, or 0. */
	struct writer rows[];
};

static inline unsigned level_index(enum event_level level)
{
	return (level > LEVEL_LIFECYCLE) + (level > LEVEL_CONSTRUCT);
}

static inline void writers_report(struct writer_table *table, enum writer_trouble trouble)
{
	if (table && !(table->troubles & trouble))
		atomic_fetch_or(&table->troubles, trouble);
}

#endif
