/* A place in the program, as a report names it. */
#ifndef OFFTRACE_REPORT_PLACE_H
#define OFFTRACE_REPORT_PLACE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* No string is NULL. */
struct place {
	const char *text;		      /* "solver.c:21", "app+0x1a2b" or "?" */
	const char *file, *function, *object; /* Each may be empty. */
	uint32_t line;
	uint32_t caller_count;
	const struct place *callers; /* Innermost first. They have no callers of their own. */
};

/* A copy that holds its strings and callers too, so that one g_free releases all. NULL for NULL. */
struct place *place_copy(const struct place *place);

/* Appends text that differs for places that differ in their line or in any caller. */
void place_append_key(const struct place *place, GString *key);

/* How many of their innermost callers are the same. */
size_t places_shared_callers(const struct place *one, const struct place *other);

/*
 * Where both are one line, the caller at which `place` parts from `other`, if that lies beyond
 * `deepest`. Else `deepest`, which is one of its callers or NULL.
 */
const struct place *place_parting_caller(const struct place *place, const struct place *other,
					 const struct place *deepest);

/*
 * Whether the pattern is all of the place's "solver.c:41", or all of its function's name, with or
 * without the scopes and the parameters.
 */
bool place_answers_to(const struct place *place, GPatternSpec *pattern);
bool place_is_called_from(const struct place *place, GPatternSpec *pattern);

#endif
