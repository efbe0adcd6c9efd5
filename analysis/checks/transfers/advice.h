/* The change to a directive that cures a form of waste, where one would have been right every time.
 */
#ifndef OFFTRACE_CHECKS_TRANSFERS_ADVICE_H
#define OFFTRACE_CHECKS_TRANSFERS_ADVICE_H

#include "analysis/checks/transfers/clauses.h"

/* Constants, so that equal advice is equal bytes. Without a change there is no advice. */
struct advice {
	const char *condition; /* What the trace cannot show; or NULL. */
	const char *change;    /* @ stands for the variable. */
};

/* What the directives of one finding add to its advice. */
struct advice_scope {
	uint32_t type;	  /* Of their items that copied. */
	bool has_changes; /* One of them also sends new contents. */
	bool has_several_ranges;
};

struct advice advice_for(enum waste_form form, const struct directive_clause *directive);

/* Whether this advice leaves out the copy that a later duplicate repeats. */
bool advice_drops_send(const struct directive_clause *directive);
/* Whether a data region around it could change what it copies. */
bool advice_rules_out_region(const struct directive_clause *directive);

/* The caller frees the text. */
char *advice_text(struct advice advice, const struct advice_scope *scope, const char *variable);

#endif
