/* Who required what in a process: its translation units, or where those are unknown its calls. */
#ifndef OFFTRACE_CHECKS_REQUIRES_DECLARATIONS_H
#define OFFTRACE_CHECKS_REQUIRES_DECLARATIONS_H

#include "analysis/model/sources.h"

/* OpenMP wants these in all of a program's units that have device code, or in none. */
#define SHARED_CLAUSES \
	(REQUIRES_REVERSE_OFFLOAD | REQUIRES_UNIFIED_ADDRESS | REQUIRES_UNIFIED_SHARED_MEMORY)

/* A requires call of clang 14 to 18. */
struct call {
	const struct library *library; /* NULL until one registers after it. */
	const struct site *site;
	uint32_t flags;
};

struct declaration {
	const struct library *library; /* May be NULL for a call. */
	const struct unit *unit;       /* NULL for a call. */
	const struct site *site;       /* Of a call. */
	uint32_t flags;		       /* Without REQUIRES_NONE. */
	bool is_silent;		       /* It states nothing, and so requires nothing. */
};

/* In order of registration. The caller frees the array of struct declaration. */
GArray *declarations_list(const struct process *process, const GArray *calls);

/* The source file, or the binary where that is unknown. */
const char *declaration_name(const struct declaration *declaration);

/* Adds where the declaration is: its first few kernels, or its file. */
G_GNUC_PRINTF(4, 5)
void declaration_locate(const struct declaration *declaration, const struct process *process,
			struct finding *finding, const char *role, ...);

#endif
