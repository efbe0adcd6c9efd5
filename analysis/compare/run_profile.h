/* What two runs are compared by, taken from a report in JSON, which may be of an earlier release.
 */
#ifndef OFFTRACE_COMPARE_RUN_PROFILE_H
#define OFFTRACE_COMPARE_RUN_PROFILE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum measure {
	MEASURE_COPIES,
	MEASURE_BYTES,
	MEASURE_ALLOCATIONS,
	MEASURE_LAUNCHES,
	MEASURE_PEAK,
	MEASURE_BLOCKS, /* Of omp_target_alloc. */
	MEASURE_BLOCK_BYTES,
	MEASURE_TIME,
	MEASURE_COUNT,
};

/* Its strings are the report's or its own, and last as long as the profile. */
struct amount {
	enum measure measure;
	const char *variable;  /* Without its subscripts; a kernel's function; or "". */
	const char *direction; /* Or "". */
	const json_t *place;   /* The one with the most of it; or NULL. */
	uint64_t value, most;
};

/* Each table is by a key that has no line and no folder, so that moving either changes nothing. */
struct profile {
	json_t *report;
	GHashTable *rows, *variables; /* Of struct amount: by function, and over all of them. */
	uint64_t totals[MEASURE_COUNT];
	bool is_known[MEASURE_COUNT];
	GHashTable *findings; /* By id and variable: arrays of the single findings. */
	GStringChunk *strings;
};

/* From the bytes of a saved report. `name` is for the message. Clear it whatever the result. */
bool profile_parse(struct profile *profile, const char *name, const char *bytes, size_t size,
		   GError **error);
void profile_clear(struct profile *profile);

/* Which file and function a location is in. The caller frees it. */
char *location_key(const json_t *location);

#endif
