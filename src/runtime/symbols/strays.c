#include "src/runtime/symbols/strays.h"

#include <stdlib.h>
#include <string.h>

#include "src/runtime/emit.h"
#include "src/runtime/symbols/library_file.h"

#define REFERENCE_SUFFIX "_decl_tgt_ref_ptr"

struct stray {
	struct node *node;
	size_t twin_count; /* The host's variables that could be its other copy. */
};

struct strays {
	struct graph *graph;
	const struct image *image;
	struct stray *list; /* By name. */
	size_t count;
};

/* Strings, device runtime state, and C++ vtables, type information and guards. */
static bool is_compiler_made(const char *name)
{
	return name[0] == '.' || strchr(name, '$') || !strncmp(name, "__", 2) ||
	       !strncmp(name, "_ZT", 3) || !strncmp(name, "_ZG", 3) ||
	       !strncmp(name, "_ZN4ompx", 8);
}

static void emit_stray(const struct strays *strays, struct node *node, enum linkage linkage,
		       const char *file, uint64_t host, bool is_certain)
{
	node->is_reported = true;
	EMIT(image_variable, .image = strays->image->id,
	     .symbol = stray_number(strays->graph, node), .name = node->symbol.name, .file = file,
	     .linkage = linkage, .host = host, .size = node->symbol.elf.st_size,
	     .certain = is_certain);
}

static int compare_strays(const void *left, const void *right)
{
	return strcmp(((const struct stray *)left)->node->symbol.name,
		      ((const struct stray *)right)->node->symbol.name);
}

/* Emits at once those that can have no copy in the host's file, and lists the others. */
static void sort_out(struct strays *strays)
{
	const struct graph *graph = strays->graph;

	for (struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
		const struct symbol *symbol = &node->symbol;

		if (!node->is_used || node->entry || symbol_is_function(symbol) ||
		    is_compiler_made(symbol->name))
			continue;
		if (!symbol_is_defined(symbol))
			emit_stray(strays, node, LINKAGE_undefined, "", 0, true);
		else if (strstr(symbol->name, REFERENCE_SUFFIX))
			emit_stray(strays, node, LINKAGE_reference, "", 0, true);
		else if (!symbol_is_constant(graph->elf, symbol))
			strays->list[strays->count++].node = node;
	}
	qsort(strays->list, strays->count, sizeof(struct stray), compare_strays);
}

static bool is_local(const struct symbol *symbol)
{
	return GELF_ST_BIND(symbol->elf.st_info) == STB_LOCAL;
}

static bool is_static(const struct symbol *symbol)
{
	return *symbol->file && GELF_ST_VISIBILITY(symbol->elf.st_other) == STV_DEFAULT;
}

static bool could_be_twins(const struct graph *graph, const struct symbol *device,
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

static struct stray *first_named(const struct strays *strays, const struct symbol *host)
{
	const struct stray key = {.node = &(struct node){.symbol = *host}};
	struct stray *stray =
		bsearch(&key, strays->list, strays->count, sizeof(key), compare_strays);

	while (stray && stray > strays->list && !compare_strays(stray - 1, stray))
		stray--;
	return stray;
}

/* The optimiser may drop the true twin, so in a cubin a namesake of another file can be the only
 * one. */
static bool is_only_match(const struct strays *strays, const struct stray *stray)
{
	return stray->twin_count == 1 &&
	       !(strays->graph->is_cubin && is_local(&stray->node->symbol));
}

/* The first pass counts each stray's twins, so that the second knows which are certain. */
static void match_twins(const struct strays *strays, Elf *host_file, bool is_second_pass)
{
	struct symbol_walk walk = symbol_walk_start(host_file);
	const struct stray *end = strays->list + strays->count;
	struct symbol host;

	while (symbol_walk_next(&walk, &host)) {
		if (symbol_is_function(&host) || !symbol_is_defined(&host))
			continue;
		for (struct stray *stray = first_named(strays, &host);
		     stray && stray < end && !strcmp(stray->node->symbol.name, host.name);
		     stray++) {
			if (!could_be_twins(strays->graph, &stray->node->symbol, &host))
				continue;
			if (!is_second_pass)
				stray->twin_count++;
			else if (!symbol_is_constant(host_file, &host))
				emit_stray(strays, stray->node, linkage_of(&host), host.file,
					   strays->image->library->object.bias + host.elf.st_value,
					   is_only_match(strays, stray));
		}
	}
}

static void emit_unplaced(const struct strays *strays)
{
	for (size_t i = 0; i < strays->count; i++) {
		struct node *node = strays->list[i].node;
		const struct symbol *symbol = &node->symbol;

		if (!strays->list[i].twin_count)
			emit_stray(strays, node, is_local(symbol) ? LINKAGE_static : LINKAGE_hidden,
				   symbol->file, 0, true);
	}
}

void strays_emit(struct graph *graph, const struct image *image)
{
	struct strays strays = {graph, image, must_allocate(graph->count + 1, sizeof(struct stray)),
				0};

	sort_out(&strays);
	if (strays.count) {
		Elf *host_file = library_file_open(image->library);

		match_twins(&strays, host_file, false);
		match_twins(&strays, host_file, true);
		if (!elf_symbols_open(host_file, SHT_SYMTAB).count)
			emit_unplaced(&strays);
		elf_end(host_file);
	}
	free(strays.list);
}
