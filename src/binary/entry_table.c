#include "src/binary/entry_table.h"

#include <string.h>

struct old_entry {
	uint64_t host;
	uint64_t name;
	uint64_t size;
	uint32_t flags;
	uint32_t data;
};

struct new_entry {
	uint64_t zero;
	uint16_t version;
	uint16_t language;
	uint32_t flags;
	uint64_t host;
	uint64_t name;
	uint64_t size;
	uint64_t data;
	uint64_t auxiliary;
};

_Static_assert(sizeof(struct old_entry) == OLD_ENTRY_SIZE, "the compiler's layout");
_Static_assert(sizeof(struct new_entry) == NEW_ENTRY_SIZE, "the compiler's layout");

enum {
	LANGUAGE_OPENMP = 1,
	FLAG_LINK = 0x01,
	FLAG_CONSTRUCTOR = 0x02,
	FLAG_DESTRUCTOR = 0x04,
	FLAG_INDIRECT = 0x08,
	FLAG_REQUIRES = 0x10,
	FLAG_VTABLE = 0x20,
};

/* An old requires record also starts with zero, and its name's address can end in 0x0001. */
static bool has_new_layout(const unsigned char *bytes, size_t size)
{
	struct new_entry entry;

	if (!size || size % sizeof(entry))
		return false;
	for (size_t offset = 0; offset < size; offset += sizeof(entry)) {
		memcpy(&entry, bytes + offset, sizeof(entry));
		if (entry.zero || entry.version != 1)
			return false;
	}
	return true;
}

bool entry_table_open(struct entry_table *table, const void *bytes, size_t size)
{
	table->bytes = bytes;
	table->entry_size = has_new_layout(bytes, size) ? NEW_ENTRY_SIZE : OLD_ENTRY_SIZE;
	table->count = size / table->entry_size;
	return size % table->entry_size == 0;
}

static enum entry_kind kind_of(uint32_t flags, uint64_t size)
{
	if (flags & FLAG_REQUIRES)
		return ENTRY_requires;
	if (!size && (flags & FLAG_CONSTRUCTOR))
		return ENTRY_constructor;
	if (!size && (flags & FLAG_DESTRUCTOR))
		return ENTRY_destructor;
	if (!size)
		return ENTRY_kernel;
	if (flags & FLAG_VTABLE)
		return ENTRY_vtable;
	if (flags & FLAG_INDIRECT)
		return ENTRY_indirect;
	return flags & FLAG_LINK ? ENTRY_link : ENTRY_global;
}

static struct new_entry entry_at(const struct entry_table *table, size_t index)
{
	const unsigned char *bytes = table->bytes + index * table->entry_size;
	struct new_entry entry;
	struct old_entry old;

	if (table->entry_size == NEW_ENTRY_SIZE) {
		memcpy(&entry, bytes, sizeof(entry));
		return entry;
	}
	memcpy(&old, bytes, sizeof(old));
	return (struct new_entry){.language = LANGUAGE_OPENMP,
				  .flags = old.flags,
				  .host = old.host,
				  .name = old.name,
				  .size = old.size,
				  .data = old.data};
}

bool entry_table_read(const struct entry_table *table, size_t index, struct entry_record *record)
{
	const struct new_entry entry = entry_at(table, index);

	record->kind = kind_of(entry.flags, entry.size);
	record->host = entry.host;
	record->name = entry.name;
	record->size = entry.size;
	record->requires_flags = record->kind == ENTRY_requires ? (uint32_t)entry.data : 0;
	return entry.language == LANGUAGE_OPENMP;
}
