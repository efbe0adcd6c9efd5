/*
 * The names that offtrace_label has given to addresses. The runtime does not see the program free
 * its memory, so it gives a new mapping a name only if that is plainly the same array again.
 */
#ifndef OFFTRACE_RUNTIME_BASE_ARRAY_LABELS_H
#define OFFTRACE_RUNTIME_BASE_ARRAY_LABELS_H

#include "src/runtime/base/site.h"

/* A mapping, as far as it tells one array from another. */
struct label_holder {
	uintptr_t base, begin, end;
	const struct site *variable, *site;
};

extern atomic_bool array_labels_exist __attribute__((visibility("hidden")));

/*
 * `name` is the id of a site, or 0 to take the name away. `holder` is the mapping that has the
 * address now, or NULL. It `is_lasting` if no other array can get the address unnoticed.
 */
void array_label_set(uintptr_t address, uint32_t name, const struct label_holder *holder,
		     bool is_lasting);

/* The name for a new mapping, or 0. */
uint32_t array_label_take(const struct label_holder *holder);

/* The same for a section that has found no mapping. */
uint32_t array_label_peek(const struct label_holder *section);

/* The program has freed this memory. */
void array_labels_forget(uintptr_t begin, uintptr_t end);

void array_labels_at_fork(enum fork_stage stage);

#endif
