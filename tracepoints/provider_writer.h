/* This process's side of the table of writers. */
#ifndef OFFTRACE_PROVIDER_WRITER_H
#define OFFTRACE_PROVIDER_WRITER_H

#include "tracepoints/writer_table.h"

struct own_row {
	struct writer_table *table; /* NULL outside a recording of offtrace's. */
	struct writer *row;	    /* NULL without a table, or in a full one. */
};

extern struct writer_table *_Atomic current_writers __attribute__((visibility("hidden")));
extern __thread struct own_row own_row
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Nobody waits for the budget during a state dump, which needs locks that a waiter may hold. */
extern atomic_bool writer_is_dumping __attribute__((visibility("hidden")));

/* The table must stay mapped for good. */
void writer_use_table(struct writer_table *table);

void writer_claim_row(struct writer_table *table);

/* Outside an event: adds the row's bytes to the table's, and waits if those are too many. */
void writer_announce_bytes(struct own_row self);
#define BYTES_PER_ANNOUNCEMENT 16384

/* In a forked child, where the thread's row is still its parent's. */
void writer_forget_row(void);

static inline struct own_row writer_self(void)
{
	struct writer_table *table = atomic_load_explicit(&current_writers, memory_order_acquire);

	if (__builtin_expect(own_row.table != table, 0))
		writer_claim_row(table);
	return own_row;
}

/* Without a locked instruction, as nobody else writes to the row. */
#define ROW_ADD(row, field, amount) \
	atomic_store_explicit(&(row)->field, \
			      atomic_load_explicit(&(row)->field, memory_order_relaxed) + \
				      (amount), \
			      memory_order_release)

static inline void writer_begin_event(struct writer *row)
{
	if (row)
		ROW_ADD(row, open_events, 1);
}

static inline void writer_end_event(struct writer *row)
{
	if (!row)
		return;
	ROW_ADD(row, events, 1);
	ROW_ADD(row, open_events, -1);
}

#endif
