/* The variables that an image's code uses and that have no entry. */
#ifndef OFFTRACE_SYMBOLS_STRAYS_H
#define OFFTRACE_SYMBOLS_STRAYS_H

#include "src/runtime/registry.h"
#include "src/runtime/symbols/graph.h"

/* Emits image_variable for those of the graph's used nodes that matter, and marks them reported. */
void strays_emit(struct graph *graph, const struct image *image);

/* The number by which events name a node. */
static inline uint32_t stray_number(const struct graph *graph, const struct node *node)
{
	return (uint32_t)(node - graph->nodes) + 1;
}

#endif
