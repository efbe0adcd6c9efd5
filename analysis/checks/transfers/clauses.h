/*
 * What each clause did over all its executions. The user edits a directive's line, so a change must
 * suit every execution of it: from every caller, in every instance of a template, on every rank.
 */
#ifndef OFFTRACE_CHECKS_TRANSFERS_CLAUSES_H
#define OFFTRACE_CHECKS_TRANSFERS_CLAUSES_H

#include "analysis/model/analysis.h"
#include "analysis/util/tally.h"

/* The forms of the five findings. Each has words and a cure of its own. */
enum waste_form {
	WASTE_REPEATED_ALLOCATION,
	WASTE_UNUSED_ALLOCATION,
	WASTE_OVERWRITTEN,
	WASTE_NEVER_READ,
	WASTE_SENT_AGAIN,
	WASTE_FETCHED_AGAIN,
	WASTE_CAME_BACK,
	WASTE_SENT_BACK,
	WASTE_FORM_COUNT,
};

enum clause_action {
	ACTION_MAP,
	ACTION_SEND,
	ACTION_FETCH,
	ACTION_COUNT,
};

struct form_counts {
	uint64_t wasted;    /* The executions that the finding counts. */
	uint64_t avoidable; /* Those that the form's cure could rightly have left out. */
	uint64_t firsts;    /* Those that a cure of "do it once" keeps: one for each range. */
};

struct clause_use {
	uint64_t executions[ACTION_COUNT];
	struct form_counts forms[WASTE_FORM_COUNT];
	uint32_t causes[ACTION_COUNT]; /* Of the copies: a bit for each enum transfer_cause. */
	uint32_t type;		       /* Of the items that copied. */
	bool is_on_target;	       /* The host does not run between its two copies. */
	bool is_entered;	       /* Its construct maps: it is no exit data or update. */
	bool finds_present;	       /* At times its data was mapped already. */
	bool sends_changes;	       /* It sent new contents for a range. */
	bool is_written;	       /* The device changed what it had sent. */
};

/* A variable at one site of one process. */
struct site_clause {
	struct clause_key {
		const struct site *site, *variable;
	} key;
	struct clause_use use;
	uint64_t mapped_size; /* Of its latest mapping. */
};

/* The same clause as the source has it. */
struct directive_clause {
	struct clause_use use;
	uint64_t most_firsts[WASTE_FORM_COUNT]; /* In any one process. */
};

/* All zeros is a start. */
struct clauses {
	struct tally records;
};

/* The result lasts until clauses_clear. */
struct site_clause *clauses_get(struct clauses *clauses, const struct site *site,
				const struct site *variable);

/* What names its directive on every rank, once the names are final. The caller frees it. */
char *clause_directive_key(const struct site_clause *clause);

/* An object of the directives' drafts by that key, and what one of those comes to. */
json_t *clauses_draft(struct clauses *clauses);
struct directive_clause directive_from_draft(const json_t *draft);

void clauses_clear(struct clauses *clauses);

/* What a form wastes. */
enum clause_action waste_form_action(enum waste_form form);

#endif
