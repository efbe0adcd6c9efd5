#include "src/binary/unlisted_variables.h"

#include "src/binary/scan_memory.h"

struct candidate {
	struct node *node;
	size_t match_count; /* The host's variables that could be its other copy. */
};

struct search {
	struct graph *graph;
	struct image_scan *scan;
	struct candidate *list; /* By name. */
	size_t count;
};

static void add_variable(const struct search *search, struct node *node, enum linkage linkage,
			 const char *file, uint64_t host, bool is_certain)
{
	node->is_reported = true;
	*SCAN_APPEND(search->scan->variables, search->scan->variable_count) =
		(struct unlisted_variable){node_number(search->graph, node),
					   SCAN_STRING(node->symbol.name),
					   SCAN_STRING(file),
					   linkage,
					   host,
					   node->symbol.elf.st_value,
					   node->symbol.elf.st_size,
					   is_certain};
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct candidate *)left)->node->symbol.name,
		      ((const struct candidate *)right)->node->symbol.name);
}

/* Adds at once those that can have no copy in the host's file, and lists the others. */
static void collect_candidates(struct search *search)
{
	const struct graph *graph = search->graph;

	for (struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
		const struct symbol *symbol = &node->symbol;

		if (!node->is_used || node->entry || symbol_is_function(symbol) ||
		    symbol_is_compiler_made(symbol))
			continue;
		if (!symbol_is_defined(symbol))
			add_variable(search, node, LINKAGE_undefined, "", 0, true);
		else if (strstr(symbol->name, REFERENCE_SUFFIX))
			add_variable(search, node, LINKAGE_reference, "", 0, true);
		else if (!symbol_is_constant(graph->elf, symbol))
			search->list[search->count++].node = node;
	}
	qsort(search->list, search->count, sizeof(struct candidate), compare_names);
}

static bool is_local(const struct symbol *symbol)
{
	return GELF_ST_BIND(symbol->elf.st_info) == STB_LOCAL;
}

static bool is_static(const struct symbol *symbol)
{
	return *symbol->file && GELF_ST_VISIBILITY(symbol->elf.st_other) == STV_DEFAULT;
}

static bool could_match(const struct graph *graph, const struct symbol *device,
			const struct symbol *host)
{
	if (device->elf.st_size != host->elf.st_size)
		return false;
	/* A cubin names no source files. */
	if (graph->is_cubin)
		return is_local(device) == is_static(host);
	return is_static(device) == is_static(host) &&
	       (!is_static(host) || !strcmp(device->file, host->file));
}

/* The linker turns a shared object's hidden symbols into local ones of no file. */
static enum linkage linkage_of(const struct symbol *host)
{
	if (is_static(host))
		return LINKAGE_static;
	return is_local(host) || GELF_ST_VISIBILITY(host->elf.st_other) == STV_HIDDEN
		       ? LINKAGE_hidden
		       : LINKAGE_external;
}

static struct candidate *first_named(const struct search *search, const struct symbol *host)
{
	const struct candidate key = {.node = &(struct node){.symbol = *host}};
	struct candidate *candidate =
		bsearch(&key, search->list, search->count, sizeof(key), compare_names);

	while (candidate && candidate > search->list && !compare_names(candidate - 1, candidate))
		candidate--;
	return candidate;
}

/* In a cubin the only match may be another file's static, if the true one is optimised out. */
static bool is_only_match(const struct search *search, const struct candidate *candidate)
{
	return candidate->match_count == 1 &&
	       !(search->graph->is_cubin && is_local(&candidate->node->symbol));
}

/* The first pass counts each candidate's matches, so that the second knows which are certain. */
static void match_host_variables(const struct search *search, Elf *host_file, bool is_second_pass)
{
	struct symbol_walk walk = symbol_walk_start(host_file);
	const struct candidate *end = search->list + search->count;
	struct symbol host;

	while (symbol_walk_next(&walk, &host)) {
		if (symbol_is_function(&host) || !symbol_is_defined(&host))
			continue;
		for (struct candidate *candidate = first_named(search, &host);
		     candidate && candidate < end &&
		     !strcmp(candidate->node->symbol.name, host.name);
		     candidate++) {
			if (!could_match(search->graph, &candidate->node->symbol, &host))
				continue;
			if (!is_second_pass)
				candidate->match_count++;
			else if (!symbol_is_constant(host_file, &host))
				add_variable(search, candidate->node, linkage_of(&host), host.file,
					     host.elf.st_value, is_only_match(search, candidate));
		}
	}
}

static void add_unplaced(const struct search *search)
{
	for (size_t i = 0; i < search->count; i++) {
		struct node *node = search->list[i].node;
		const struct symbol *symbol = &node->symbol;

		if (!search->list[i].match_count)
			add_variable(search, node,
				     is_local(symbol) ? LINKAGE_static : LINKAGE_hidden,
				     symbol->file, 0, true);
	}
}

void unlisted_variables_find(struct image_scan *scan, struct graph *graph,
			     const struct scanned_library *library)
{
	struct search search = {graph, scan, SCAN_ARRAY(struct candidate, graph->count), 0};

	collect_candidates(&search);
	if (search.count) {
		Elf *host_file = elf_file_of_build(library->path, library->build);

		match_host_variables(&search, host_file, false);
		match_host_variables(&search, host_file, true);
		if (!elf_symbols_open(host_file, SHT_SYMTAB).count)
			add_unplaced(&search);
		elf_end(host_file);
	}
	free(search.list);
}
