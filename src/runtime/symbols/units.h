/*
 * Which translation unit each entry of a binary comes from, and what that unit requires. The
 * runtime and `offtrace inspect` share this, so it uses nothing of either.
 */
#ifndef OFFTRACE_SYMBOLS_UNITS_H
#define OFFTRACE_SYMBOLS_UNITS_H

#include <stdint.h>

#include "src/formats/elf_file.h"

struct unit_entry {
	const char *name;
	uint32_t requires_flags; /* Not 0 in a requires record. */
};

/* The fields are those of the unit event, but `first` is an index into the entries. */
struct unit {
	const char *file;
	size_t first, count;
	uint32_t flags;
	bool is_exact;
};

/* The unit lasts for the call, and its `file` as long as the Elf. */
typedef void unit_visitor(void *context, const struct unit *unit);

/*
 * Visits units that cover all the entries, in their order, and then those that have none. `elf` is
 * the binary, or NULL if it cannot be read. Returns false, before any visit, if memory runs out.
 */
bool units_visit(Elf *elf, const struct unit_entry *entries, size_t entry_count,
		 unit_visitor *visit, void *context);

#endif
