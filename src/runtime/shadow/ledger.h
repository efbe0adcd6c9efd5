/* The copies that the standard has in one stage of a construct, and those that were really made. */
#ifndef OFFTRACE_RUNTIME_SHADOW_LEDGER_H
#define OFFTRACE_RUNTIME_SHADOW_LEDGER_H

#include "src/runtime/base/base.h"
#include "tracepoints/events.h"

/* As a span's direction: the write of a pointer, whose range is on the device. */
#define POINTER_WRITE (DIRECTION_between_devices + 1)

struct item;

struct span {
	/* A range in the ledger. Its other users have the other names. */
	union {
		uintptr_t begin;
		uintptr_t awaited_block; /* Whose late free would undo a suspicion; or 0. */
		const void *host_pointer;
	};
	union {
		uintptr_t end;
		uint64_t size;
		uint64_t host_value;
	};
	uint8_t direction;
	/* What it amounts to if the other side lacks it, unless that is allowed. */
	bool is_optional;
	uint8_t deviation;    /* enum deviation_kind */
	uint8_t mapping_kind; /* enum mapping_kind */
	uint64_t mapping;
	const struct item *item;
};

/* All zeros is an empty one. */
struct spans {
	struct span *list;
	size_t count, capacity;
	bool is_on_heap;
};

/* A small construct's spans fit here, and leave the program's heap alone. */
#define ROOM_SPANS 8

struct ledger_room {
	struct span expected[ROOM_SPANS], real[ROOM_SPANS];
};

struct ledger {
	struct spans expected, real;
};

void spans_grow(struct spans *spans);
void spans_free(struct spans *spans);

static inline void spans_add(struct spans *spans, struct span span)
{
	if (spans->count == spans->capacity)
		spans_grow(spans);
	spans->list[spans->count++] = span;
}

static inline struct ledger ledger_in(struct ledger_room *room)
{
	return (struct ledger){{.list = room->expected, .capacity = ROOM_SPANS},
			       {.list = room->real, .capacity = ROOM_SPANS}};
}

/* Shows each span of which the other side lacks `bytes`, and leaves the ledger empty. */
typedef void difference_visitor(const struct span *span, uint64_t bytes, void *context);
void ledger_settle(struct ledger *ledger, difference_visitor *visit, void *context);

#endif
