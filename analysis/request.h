/* What a user asks of the library, whether through the command or through Babeltrace. */
#ifndef OFFTRACE_REQUEST_H
#define OFFTRACE_REQUEST_H

#include "analysis/checks/list.h"
#include "analysis/output/format.h"
#include "analysis/views/views.h"

CHECKS(DECLARE_ANALYSIS)

/* CHECKS(SPACED_NAME) is a string that lists them. */
#define SPACED_NAME(name) " " #name

struct request {
	const char *name; /* "report", or the name of a check or a view. */
	const char *only, *format_name, *suppress_path; /* The user's words, or NULL. */
	struct options options;
	bool is_one_pass; /* Do not read a job's hosts apart. */

	/* request_prepare sets these. */
	const struct analysis *analyses[MAX_ANALYSES + 1]; /* Up to a NULL. */
	const struct format *format;			   /* NULL for a view. */
	GPtrArray *suppressions;			   /* Or NULL. */
};

/* Checks the user's words. The request must be cleared whatever the result. */
bool request_prepare(struct request *request, GError **error);
void request_clear(struct request *request);

/* Takes the suppressed findings out, folds the rest, and writes the report; of a view, its caveats.
 */
bool request_answer(const struct request *request, struct report *report, GError **error);

#endif
