/* What happened to one mapping: its first steps and its last, with loops told once. */
#ifndef OFFTRACE_VIEWS_PICTURE_MAPPING_STEPS_H
#define OFFTRACE_VIEWS_PICTURE_MAPPING_STEPS_H

#include "analysis/views/picture/labels.h"

struct history;

/* Release it with g_free. */
struct history *history_new(const struct mapping *mapping);

/* Takes a map_create, map_enter, map_exit or transfer. */
void history_add(struct history *history, const struct step *step);

json_t *history_to_json(const struct history *history, struct labels *labels);

#endif
