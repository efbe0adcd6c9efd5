#include "src/binary/scanner.h"

#include "src/binary/scan_memory.h"
#include "src/binary/unlisted_variables.h"
#include "src/util/numbers.h"

/* A thousand kernels that each use a thousand globals must not flood the trace. */
#define USE_LIMIT 20000

struct listing {
	struct graph *graph;
	const struct scanned_library *library;
	struct image_scan *scan;
	const struct scanned_entry **entries; /* By name, then in the table's order. */
	size_t entry_count;
	uint32_t kernel;
	bool is_cut_short;
};

static int compare_entries(const void *left, const void *right)
{
	const struct scanned_entry *a = *(const struct scanned_entry *const *)left;
	const struct scanned_entry *b = *(const struct scanned_entry *const *)right;

	return strcmp(a->name, b->name) ?: COMPARE(a, b);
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

static uint32_t position_of(const struct listing *listing, size_t index)
{
	return (uint32_t)(listing->entries[index] - listing->library->entries) + 1;
}

/*
 * Names repeat: a template's kernel and a weak global have an entry in each unit, and clang 14
 * gives entries to statics. So each symbol, in order of address, takes the next entry of its name.
 */
static void name_nodes(const struct listing *listing)
{
	struct graph *graph = listing->graph;
	size_t *taken = SCAN_ARRAY(size_t, listing->entry_count);

	for (struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
		const struct symbol *symbol = &node->symbol;
		const size_t first = first_entry_from(listing, symbol->name);

		if (!is_named(listing, first + taken[first], symbol->name))
			continue;
		node->entry = position_of(listing, first + taken[first]++);
		node->is_kernel = symbol_is_function(symbol);
	}
	free(taken);
}

static void add_use(void *context, struct node *node)
{
	struct listing *listing = context;
	struct image_scan *scan = listing->scan;

	if (symbol_is_function(&node->symbol) || !(node->entry || node->is_reported))
		return;
	listing->is_cut_short = scan->use_count == USE_LIMIT;
	if (!listing->is_cut_short)
		*SCAN_APPEND(scan->uses, scan->use_count) =
			(struct variable_use){listing->kernel, node->entry,
					      node->entry ? 0 : node_number(listing->graph, node),
					      SCAN_STRING(node->symbol.name)};
}

/* A launch may name any of the entries of a kernel that several units have. */
static void add_kernel_uses(struct listing *listing, struct node *kernel)
{
	const char *name = kernel->symbol.name;

	for (size_t i = first_entry_from(listing, name); is_named(listing, i, name); i++) {
		listing->kernel = position_of(listing, i);
		graph_visit(listing->graph, kernel, add_use, listing);
	}
}

static void add_uses(struct listing *listing)
{
	struct graph *graph = listing->graph;

	graph_visit(graph, NULL, add_use, listing);
	for (size_t i = 0; i < graph->count && !listing->is_cut_short; i++) {
		if (graph->nodes[i].is_kernel)
			add_kernel_uses(listing, &graph->nodes[i]);
	}
	listing->scan->is_complete = graph->is_whole && !listing->is_cut_short;
}

static const struct scanned_entry **sorted_entries(const struct scanned_library *library)
{
	const struct scanned_entry **entries =
		SCAN_ARRAY(const struct scanned_entry *, library->entry_count);

	for (size_t i = 0; i < library->entry_count; i++)
		entries[i] = &library->entries[i];
	qsort(entries, library->entry_count, sizeof(*entries), compare_entries);
	return entries;
}

static struct image_scan *scan_image(const struct scanned_library *library, const void *bytes,
				     size_t size)
{
	Elf *elf = elf_file_from_memory(bytes, size);
	struct graph graph;
	struct listing listing = {.graph = &graph,
				  .library = library,
				  .scan = SCAN_ARRAY(struct image_scan, 0),
				  .entries = sorted_entries(library),
				  .entry_count = library->entry_count};

	graph_open(&graph, elf);
	name_nodes(&listing);
	graph_link(&graph);
	unlisted_variables_find(listing.scan, &graph, library);
	add_uses(&listing);
	graph_close(&graph);
	free(listing.entries);
	elf_end(elf);
	return listing.scan;
}

static void free_image(struct image_scan *scan)
{
	if (!scan)
		return;
	for (size_t i = 0; i < scan->variable_count; i++) {
		free(scan->variables[i].name);
		free(scan->variables[i].file);
	}
	for (size_t i = 0; i < scan->use_count; i++)
		free(scan->uses[i].name);
	free(scan->variables);
	free(scan->uses);
	free(scan);
}

static struct units *scan_units(const struct scanned_library *library)
{
	Elf *elf = elf_file_of_build(library->path, library->build);
	struct units *units = units_find(elf, library->entries, library->entry_count);

	elf_end(elf);
	return units;
}

const struct scanner offtrace_scanner = {scan_units, scan_image, units_free, free_image};
