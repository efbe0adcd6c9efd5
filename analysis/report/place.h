/* A place in the program, as a report names it. */
#ifndef OFFTRACE_REPORT_PLACE_H
#define OFFTRACE_REPORT_PLACE_H

#include <stdint.h>

/* No string is NULL. */
struct place {
	const char *text;		      /* "solver.c:21", "app+0x1a2b" or "?" */
	const char *file, *function, *object; /* Each may be empty. */
	uint32_t line;
};

/* A copy that holds its strings too, so that one g_free releases all. NULL for NULL. */
struct place *place_copy(const struct place *place);

#endif
