/* The values that a stored report is made of. Each `put` has a `take` that reads it back. */
#ifndef OFFTRACE_STORED_VALUES_H
#define OFFTRACE_STORED_VALUES_H

#include <jansson.h>

#include "analysis/report/report_table.h"

/* Past the end, each `take` gives zero or NULL. */
struct input {
	const char *at, *end;
};

void put_number(GByteArray *output, uint64_t number);
uint64_t take_number(struct input *input);

/* These take NULL. A text is borrowed from the input; a constant lasts for good. */
void put_text(GByteArray *output, const char *text);
const char *take_text(struct input *input);
const char *take_constant(struct input *input);

/* The caller frees the place. */
void put_place(GByteArray *output, const struct place *place);
struct place *take_place(struct input *input);

void put_json(GByteArray *output, const json_t *value);
json_t *take_json(struct input *input);

/* A table is its shape and then its rows, which are added to an existing one. */
void put_table(GByteArray *output, const struct table *table);
struct table take_shape(struct input *input); /* Its key is NULL for no table. */
void take_rows(struct input *input, struct table *table);

/* Makes `*table` if need be. */
void take_table_into(struct input *input, struct table **table);

#endif
