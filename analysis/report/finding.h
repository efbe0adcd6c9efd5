/*
 * A finding, as the text format prints it:
 *
 *   error[freed-while-mapped] solver.c:21: map(to: second[0:N]) copied nothing     <- message
 *     solver.c:13  first[0:N] mapped here (4.0 kB, count 1)                        <- locations
 *     solver.c:17  freed while mapped; malloc gave the address out again
 *     fix: exit data map(delete: first[0:N]) before the free                       <- fix
 *
 * Give all text raw: each format escapes it. Every string is copied.
 */
#ifndef OFFTRACE_FINDING_H
#define OFFTRACE_FINDING_H

#include "analysis/report/report_table.h"

enum severity {
	SEVERITY_ERROR,
	SEVERITY_WARNING,
	SEVERITY_NOTE,
};

struct location {
	struct place *place;
	char *role;
};

struct finding {
	const char *id;		/* A constant, and a released name. */
	enum severity severity; /* Lower it to a note for a form that says "may". */
	char *place;		/* In the headline; or NULL. */
	char *variable;		/* Or NULL. */
	char *message, *fix;
	GArray *locations;    /* Of struct location. */
	struct table *detail; /* Owned: two threads' steps side by side, say; or NULL. */

	/* Summed when findings merge. The cost orders those of one severity: time, then bytes. */
	uint64_t count; /* Starts as 1. */
	uint64_t bytes, nanoseconds;

	bool is_minor;	/* The text format folds it away without --all, if all its parts are. */
	uint64_t cause; /* Keeps apart findings that would otherwise merge. Usually 0. */
	GPtrArray *processes; /* Of its report's struct process_summary. */
};

/* With no words, location or process yet. A check calls finding_new instead. */
struct finding *finding_new_empty(const char *id, enum severity severity);
void finding_free(struct finding *finding);

/* Copies the place, and takes the role. */
void finding_add_location(struct finding *finding, const struct place *place, char *role);

G_GNUC_PRINTF(2, 3) void finding_set_fix(struct finding *finding, const char *fix, ...);

static inline bool finding_is(const struct finding *finding, const char *id)
{
	return g_str_equal(finding->id, id);
}

const char *severity_name(enum severity severity);

#endif
