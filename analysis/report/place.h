/* A place in the program, as a report names it. */
#ifndef OFFTRACE_REPORT_PLACE_H
#define OFFTRACE_REPORT_PLACE_H

#include <glib.h>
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

#endif
