/*
 * A finding, as the text format prints it:
 *
 *   error[freed-while-mapped] solver.c:21: map(to: second[0:N]) copied nothing     <- message
 *     solver.c:13  first[0:N] mapped here (4.0 kB, count 1)                        <- locations
 *     solver.c:17  freed while mapped; malloc gave the address out again
 *     fix: exit data map(delete: first[0:N]) before the free                       <- fix
 *
 * Give all text raw: each format escapes it. Every string is copied.
 *
 * A check adds a finding for each variable and each stack. Suppressions judge those, and only then
 * does fold.h make one finding of all that have one cause.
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
	const char *shared_role; /* A constant that fits several variables; or NULL. */
};

/* In a shared message, these stand for the list of the variables and the sum of the bytes. */
#define THE_VARIABLES "\1"
#define THE_BYTES "\2"

#define MOST_PHASES 8

enum relation {
	RELATION_CAUSE,
	RELATION_EFFECT,
};

/* Says that other findings of the same processes are this one's cause, or its effects. */
struct link {
	enum relation relation;
	const char *id;	     /* A constant. */
	char *variable;	     /* NULL for any. */
	struct place *place; /* One of their locations; NULL for any. */
};

struct finding {
	const char *id;		/* A constant, and a released name. */
	enum severity severity; /* Lower it to a note for a form that says "may". */
	char *place;		/* In the headline; or NULL. */
	char *variable;		/* Or NULL. */
	char *expression;	/* How the program spells it, if `variable` is a label; or NULL. */
	char *message, *fix;
	const char *former_id; /* A constant that suppressions may call it by too; or NULL. */
	GArray *locations;     /* Of struct location. */
	struct table *detail;  /* Owned: two threads' steps side by side, say; or NULL. */

	/* Summed when findings merge. The cost orders those of one severity: time, then bytes. */
	uint64_t count; /* Starts as 1. */
	uint64_t bytes, nanoseconds;
	uint64_t smallest, largest; /* The sizes of the data that it is about, or 0. */

	bool is_minor;	/* The text format folds it away without --all, if all its parts are. */
	uint64_t cause; /* Keeps apart findings that would otherwise merge. Usually 0. */
	GPtrArray *processes; /* Of its report's struct process_summary. */
	GPtrArray *phases;    /* Of GLib's interned strings: the first few that it came in. */
	bool is_outside_part; /* Of the run that the user asked about, so the report drops it. */
	/* The first mapping that it is about, by its id in that process; or 0. */
	uint64_t mapping;
	const struct process_summary *mapping_process;

	/* For folding. Set these through the functions below. */
	GString *shared_key;
	char *shared_message;
	GArray *links;
	/* Of a folded finding: the single ones that it stands for, and those that follow from them.
	 */
	GPtrArray *parts, *effects;
};

/* With no words, location or process yet. A check calls finding_new instead. */
struct finding *finding_new_empty(const char *id, enum severity severity);
void finding_free(struct finding *finding);

/* Copies the place, and takes the role. */
void finding_add_location(struct finding *finding, const struct place *place, char *role);

G_GNUC_PRINTF(2, 3) void finding_set_fix(struct finding *finding, const char *fix, ...);

/* For the last location, where its role names the variable: what it says of several. A constant. */
void finding_set_shared_role(struct finding *finding, const char *role);

/*
 * Findings share a cause if they have the same id and severity, fixes that differ only in the
 * variable, and the same key. That is their `cause` and their locations without the callers, unless
 * these calls build another.
 */
G_GNUC_PRINTF(2, 3) void finding_share_text(struct finding *finding, const char *text, ...);
void finding_share_line(struct finding *finding, const struct place *place);
void finding_share_stack(struct finding *finding, const struct place *place);

/* The headline for several. Without one it is the first's, and "likewise" the other variables. */
G_GNUC_PRINTF(2, 3) void finding_set_shared_message(struct finding *finding, const char *text, ...);

/* Copies the variable and the place. A link to a finding that the report lacks does nothing. */
void finding_link(struct finding *finding, enum relation relation, const char *id,
		  const char *variable, const struct place *place);

void finding_add_phase(struct finding *finding, const char *name);

/* Adds the other's counts, sizes, phases and processes to its own. */
void finding_add_up(struct finding *finding, const struct finding *other);

/* The distinct variables of it or its parts, in an array that the caller frees. */
GPtrArray *finding_variables(const struct finding *finding);

static inline bool finding_is(const struct finding *finding, const char *id)
{
	return g_str_equal(finding->id, id);
}

const char *severity_name(enum severity severity);

#endif
