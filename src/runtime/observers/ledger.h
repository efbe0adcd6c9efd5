/* The mappings as the events have described them, for observers that are given only an id. */
#ifndef OFFTRACE_OBSERVERS_LEDGER_H
#define OFFTRACE_OBSERVERS_LEDGER_H

#include "src/runtime/lock.h"
#include "tracepoints/events.h"

struct mapping;

struct ledger_row {
	uint64_t id;
	int32_t device;
	enum mapping_kind kind;
	uintptr_t host;
	uintptr_t device_address;
	uint64_t size;
	uint32_t count;
	uint32_t hold;
	uint32_t variable; /* A site. */
	uint32_t entry;	   /* Instead, for a global. */
};

struct ledger_row ledger_row_of(const struct mapping *mapping);

/* Adds the mappings that were made before anyone called ledger_apply. */
void ledger_catch_up(void);

/* Before the observers see the event. */
void ledger_apply(const struct event *event);

/* All 0 if another thread's construct has just deleted it. */
struct ledger_row ledger_find(uint64_t id);

/*
 * At construct_end: calls `removed` for each mapping that the construct deleted, whose copies are
 * over by then, and forgets it.
 */
void ledger_settle(void (*removed)(const struct ledger_row *row));

void ledger_at_fork(enum fork_stage stage);

#endif
