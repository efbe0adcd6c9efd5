/* A step in a mapping's history, and the words for it. Those who keep steps choose how to fold
 * them. */
#ifndef OFFTRACE_MODEL_HISTORY_H
#define OFFTRACE_MODEL_HISTORY_H

#include "analysis/model/analysis.h"
#include "tracepoints/text.h"

/* It has no padding, so it can be compared as bytes, or be part of a tally's key. */
struct history_step {
	const struct site *site;
	uint32_t event;			 /* EVENT_map_create, map_enter, map_exit or transfer. */
	uint32_t map_type, change, copy; /* Of the first three. */
	uint32_t direction, cause;	 /* Of a transfer. */
};

struct history_step history_step_of(const struct step *step);

/* For a table: "entered", and "no copy: already present". */
const char *history_change_words(const struct history_step *step);
const char *history_copy_words(const struct history_step *step);

/* For a list: "map(to) finds it; no copy, because it is already present". */
void history_describe(struct text *text, const struct history_step *step);

#endif
