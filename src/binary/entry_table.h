/* The table of kernels and globals that the compiler puts in each executable and shared object. */
#ifndef OFFTRACE_BINARY_ENTRY_TABLE_H
#define OFFTRACE_BINARY_ENTRY_TABLE_H

#include "tracepoints/events.h"

#define OLD_ENTRY_SIZE 32 /* clang 14 to 19 */
/* Follows a kernel's name. On the host device, only flang's kernels have this variable. */
#define ENVIRONMENT_SUFFIX "_kernel_environment"

#define NEW_ENTRY_SIZE 56 /* clang 20 and later */

/* In the name of the pointer through which kernels reach a link or unified variable. */
#define REFERENCE_SUFFIX "_decl_tgt_ref_ptr"

struct entry_table {
	const unsigned char *bytes; /* Borrowed. */
	size_t entry_size;
	size_t count;
};

/* Addresses are as the table has them: in a file, they still want their relocations. */
struct entry_record {
	enum entry_kind kind;
	uint64_t host;
	uint64_t name;
	uint64_t size;
	uint32_t requires_flags;
};

/* Tells the layout from the bytes. False if they fit neither. */
bool entry_table_open(struct entry_table *table, const void *bytes, size_t size);

/* False for an entry of CUDA or HIP, which share the table's section. */
bool entry_table_read(const struct entry_table *table, size_t index, struct entry_record *record);

#endif
