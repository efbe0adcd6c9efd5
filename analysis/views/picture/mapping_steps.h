/* What happened to one mapping: its first steps and its last, with loops told once. */
#ifndef OFFTRACE_VIEWS_PICTURE_MAPPING_STEPS_H
#define OFFTRACE_VIEWS_PICTURE_MAPPING_STEPS_H

#include "analysis/views/picture/labels.h"

struct mapping_steps;

/* Release it with g_free. */
struct mapping_steps *mapping_steps_new(const struct mapping *mapping);

/* Takes a map_create, map_enter, map_exit or transfer. */
void mapping_steps_add(struct mapping_steps *history, const struct step *step);

json_t *mapping_steps_to_json(const struct mapping_steps *history, struct labels *labels);

#endif
