/*
 * What an analysis must keep of each process until the whole job is known. Drafts are JSON objects
 * that add up, whether they come from one trace or from the stored results of many.
 *
 * A key's first character says how two arrays of numbers are joined, element by element: `+` adds,
 * `|` ors and `>` takes the larger. "processes" is a list of indexes in the report. Objects are
 * joined key by key, and of any other value the first stays.
 */
#ifndef OFFTRACE_REPORT_DRAFT_H
#define OFFTRACE_REPORT_DRAFT_H

#include <jansson.h>

#include "analysis/report/place.h"

/* It may change `other`, and share parts of it. `first_process` is added to its processes. */
void draft_add(json_t *draft, json_t *other, unsigned first_process);

json_t *draft_numbers(const uint64_t *numbers, size_t count);
#define DRAFT_NUMBERS(...) \
	draft_numbers((const uint64_t[]){__VA_ARGS__}, \
		      sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* 0 for what is missing. */
uint64_t draft_number(const json_t *draft, const char *key, size_t index);

/* Any bytes, or null for NULL; and back, borrowed. */
json_t *draft_text(const char *text);
const char *draft_text_at(const json_t *array, size_t index);

/* The second returns what g_free releases, and NULL for null. */
json_t *draft_place(const struct place *place);
struct place *draft_to_place(const json_t *place);

#endif
