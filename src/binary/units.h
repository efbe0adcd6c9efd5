/* Which translation unit each entry of a binary comes from, and what that unit requires. */
#ifndef OFFTRACE_BINARY_UNITS_H
#define OFFTRACE_BINARY_UNITS_H

#include "src/binary/elf_file.h"
#include "src/binary/entry_table.h"

struct scanned_entry {
	enum entry_kind kind;
	const char *name;
	uint64_t size;
	uint32_t requires_flags; /* Not 0 in a requires record. */
};

struct unit {
	const char *file;
	size_t first, count; /* Among the entries. */
	uint32_t flags;
	bool is_exact; /* If not, it is a run of entries that may be of several units. */
};

/* Units that cover all the entries, in their order, and then those that have none. */
struct units {
	struct unit *list;
	size_t count;
};

/* `elf` is the binary, or NULL if it cannot be read. The result borrows nothing. */
struct units *units_find(Elf *elf, const struct scanned_entry *entries, size_t entry_count);
void units_free(struct units *units);

#endif
