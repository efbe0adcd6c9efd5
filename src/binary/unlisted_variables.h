/* The variables that an image's code uses and that have no entry. */
#ifndef OFFTRACE_BINARY_UNLISTED_VARIABLES_H
#define OFFTRACE_BINARY_UNLISTED_VARIABLES_H

#include "src/binary/reference_graph.h"
#include "src/binary/scanner.h"

/* Adds those of the graph's used nodes that matter, and marks them reported. */
void unlisted_variables_find(struct image_scan *scan, struct graph *graph,
			     const struct scanned_library *library);

static inline uint32_t node_number(const struct graph *graph, const struct node *node)
{
	return (uint32_t)(node - graph->nodes) + 1;
}

#endif
