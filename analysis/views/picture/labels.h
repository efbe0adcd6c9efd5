/* The names and places that the picture refers to by number, each stored once. */
#ifndef OFFTRACE_VIEWS_PICTURE_LABELS_H
#define OFFTRACE_VIEWS_PICTURE_LABELS_H

#include "analysis/model/analysis.h"
#include "analysis/output/page_json.h"

struct labels {
	json_t *array; /* Of [name, place]. The first is empty, and stands for any that do not fit.
			*/
	GHashTable *indexes;
	size_t room;
};

void labels_init(struct labels *labels, size_t room);
void labels_clear(struct labels *labels);
int labels_index(struct labels *labels, const char *name, const struct site *site);

#endif
