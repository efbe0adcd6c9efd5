/* Which of an image's functions and variables refer to which. */
#ifndef OFFTRACE_BINARY_REFERENCE_GRAPH_H
#define OFFTRACE_BINARY_REFERENCE_GRAPH_H

#include "src/binary/symbol_walk.h"

struct node {
	struct symbol symbol;
	/* Data holds its address, so code may reach it in a way that the image does not show. */
	bool is_reached_by_pointer;
	bool is_used; /* Some other node refers to it. */
	/* The caller sets these. */
	uint32_t entry; /* Its position in the table, from 1; 0 if it has none. */
	bool is_kernel; /* Then only the runtime calls it, whatever data holds its address. */
	bool is_reported;

	/* The graph's own. */
	uint64_t place;
	size_t first_edge;
	uint32_t visit;
};

struct graph {
	Elf *elf;
	struct node *nodes; /* The defined ones by address, then the undefined ones by name. */
	size_t count, defined_count;
	/* False if references may be missing: the image is stripped, or beyond the limits. */
	bool is_whole;

	/* The graph's own. */
	bool is_cubin;
	struct edge *edges;
	size_t edge_count;
	struct node **stack;
	uint32_t visits;
	size_t steps;
};

/* Reads only the symbols. The graph borrows the Elf. */
void graph_open(struct graph *graph, Elf *elf);
void graph_close(struct graph *graph);

/* Reads the relocations and the code. */
void graph_link(struct graph *graph);

typedef void node_visitor(void *context, struct node *node);

/* Visits all that `start` leads to, once each. With NULL, starts from what pointers lead to. */
void graph_visit(struct graph *graph, struct node *start, node_visitor *visit, void *context);

#endif
