/* JSON that is to sit inside the page, and the room that it may take there. */
#ifndef OFFTRACE_OUTPUT_PAGE_JSON_H
#define OFFTRACE_OUTPUT_PAGE_JSON_H

#include "analysis/output/format.h"

/* Cut to the largest number that JavaScript holds exactly. */
json_t *page_number(uint64_t number);

/* Cut short, with an ellipsis, if it is longer than a reader could use. */
json_t *page_text(const char *text);

/* Appends `value` if it fits in `*room` bytes of the page, and takes them. Steals the reference. */
bool page_append(json_t *array, json_t *value, size_t *room);

/*
 * Cuts the ends off the object's longest arrays, at any depth, until it fits in `room` bytes of the
 * page. Beside an array "KEY" that is cut, "KEY_total" keeps its whole length.
 */
void page_trim(json_t *object, size_t room);

/* Writes `<` as an escape, so that no name can end the script element or open a comment in it. */
void page_write_json(const json_t *value, FILE *output);

#endif
