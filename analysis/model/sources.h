/* Where a process's entries come from: their translation units, and the kernels' directives. */
#ifndef OFFTRACE_MODEL_SOURCES_H
#define OFFTRACE_MODEL_SOURCES_H

#include "analysis/model/analysis.h"

struct unit {
	struct unit_key {
		const struct library *library;
		uint64_t index;
	} key;
	const char *file; /* Empty if the binary does not say. */
	uint32_t first, entry_count;
	uint32_t flags;
	bool is_exact;
};

bool unit_has(const struct unit *unit, const struct entry *entry);

/* Each of these two may return NULL. */
const struct unit *sources_unit(const struct process *process, const struct entry *entry);
const struct site *sources_site(const struct process *process, const struct entry *kernel);

/* The entry's source file, or else its library's path. */
const char *sources_file(const struct process *process, const struct entry *entry);

/*
 * Adds a kernel's directive to a finding. Where that has no line, as without -g or when the program
 * never reached it, the line comes from the kernel's symbol and the file from its unit.
 */
G_GNUC_PRINTF(4, 5)
void sources_add_kernel(const struct process *process, struct finding *finding,
			const struct entry *kernel, const char *role, ...);

/* Whether dlclose let go of it. exit() unregisters every library too, but unmaps none. */
bool library_was_closed(const struct library *library, const struct process *process);

/* The user's name for an entry or symbol, without the compiler's suffix for a link variable. */
const char *global_name(const struct process *process, const char *symbol);

/* Whether a clause's expression, such as "grid[0:n]", begins with the variable. */
bool names_variable(const char *expression, const char *name);

#endif
