#include <stdlib.h>
#include <string.h>

#include "src/runtime/emit.h"
#include "src/runtime/symbols/facts.h"
#include "src/runtime/symbols/strays.h"

/* A thousand kernels that each use a thousand globals must not flood the trace. */
#define USE_LIMIT 20000

struct listing {
	struct graph *graph;
	const struct image *image;
	const struct entry **entries; /* By name, and those of one name in the table's order. */
	size_t entry_count;
	uint32_t kernel;
	size_t use_count;
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = *(const struct entry *const *)left;
	const struct entry *b = *(const struct entry *const *)right;
	const int order = strcmp(a->name, b->name);

	return order ? order : (a > b) - (a < b);
}

/* The index of the first entry whose name is not before this one. */
static size_t first_entry_from(const struct listing *listing, const char *name)
{
	size_t low = 0;

	for (size_t high = listing->entry_count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (strcmp(listing->entries[middle]->name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_named(const struct listing *listing, size_t index, const char *name)
{
	return index < listing->entry_count && !strcmp(listing->entries[index]->name, name);
}

/*
 * Names repeat: a template's kernel and a weak global have an entry in each unit, and clang 14
 * gives entries to statics. So each symbol, in order of address, takes the next entry of its name.
 */
static void name_nodes(const struct listing *listing)
{
	struct graph *graph = listing->graph;
	size_t *taken = must_allocate(listing->entry_count + 1, sizeof(*taken));

	for (struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
		const struct symbol *symbol = &node->symbol;
		const size_t first = first_entry_from(listing, symbol->name);

		if (!is_named(listing, first + taken[first], symbol->name))
			continue;
		node->entry = listing->entries[first + taken[first]++];
		node->is_kernel = symbol_is_function(symbol);
	}
	free(taken);
}

static void emit_use(void *context, struct node *node)
{
	struct listing *listing = context;

	if (symbol_is_function(&node->symbol) || !(node->entry || node->is_reported) ||
	    ++listing->use_count > USE_LIMIT)
		return;
	EMIT(kernel_uses, .image = listing->image->id, .kernel = listing->kernel,
	     .entry = node->entry ? node->entry->id : 0,
	     .symbol = node->entry ? 0 : stray_number(listing->graph, node),
	     .name = node->symbol.name);
}

/* A launch may name any of the entries of a kernel that several units have. */
static void emit_kernel_uses(struct listing *listing, struct node *kernel)
{
	const char *name = kernel->symbol.name;

	for (size_t i = first_entry_from(listing, name); is_named(listing, i, name); i++) {
		listing->kernel = listing->entries[i]->id;
		graph_visit(listing->graph, kernel, emit_use, listing);
	}
}

static void emit_uses(struct listing *listing)
{
	struct graph *graph = listing->graph;

	graph_visit(graph, NULL, emit_use, listing);
	for (size_t i = 0; i < graph->count && listing->use_count <= USE_LIMIT; i++) {
		if (graph->nodes[i].is_kernel)
			emit_kernel_uses(listing, &graph->nodes[i]);
	}
	if (graph->is_whole && listing->use_count <= USE_LIMIT)
		EMIT(image_scanned, .image = listing->image->id);
}

static const struct entry **sorted_entries(const struct library *library)
{
	const struct entry **entries = must_allocate(library->entry_count + 1, sizeof(*entries));

	for (size_t i = 0; i < library->entry_count; i++)
		entries[i] = &library->entries[i];
	qsort(entries, library->entry_count, sizeof(*entries), compare_entries);
	return entries;
}

void symbol_facts_emit_image(const struct image *image)
{
	Elf *elf = elf_file_from_memory(image->content.bytes, image->content.size);
	struct graph graph;
	struct listing listing = {.graph = &graph,
				  .image = image,
				  .entries = sorted_entries(image->library),
				  .entry_count = image->library->entry_count};

	graph_open(&graph, elf);
	name_nodes(&listing);
	graph_link(&graph);
	strays_emit(&graph, image);
	emit_uses(&listing);
	graph_close(&graph);
	free(listing.entries);
	elf_end(elf);
}
