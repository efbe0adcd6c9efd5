/*
 * A cubin keeps a relocation for every reference. A host image is fully linked, so there the
 * references are read from the code, through its table of addresses (GOT) and its call stubs (PLT).
 */
#include "src/binary/reference_graph.h"

#include "src/binary/scan_memory.h"
#include "src/binary/x86_operands.h"
#include "src/util/numbers.h"

/* Together these hold the work on the largest image to a fraction of a second. */
#define CODE_LIMIT (32 << 20)
#define STEP_LIMIT (16 << 20)

/* A cubin's addresses count from each section's start. */
#define SECTION_SHIFT 40
/* Up to the end of a stub's jump. */
#define STUB_SIZE 6
#define STUB_SECTIONS 2

struct edge {
	struct node *target;
	size_t next; /* Edge 0 ends the list. */
};

/* A word that the loader fills with a node's address. */
struct pointer {
	uint64_t place;
	struct node *target;
};

struct linker {
	struct graph *graph;
	struct pointer *pointers; /* Those outside any node. */
	size_t pointer_count;
	struct node *function; /* The one that is being read. */
	size_t stub_sections[STUB_SECTIONS];
	bool is_in_stub;
};

static uint64_t place_of(const struct graph *graph, size_t section, uint64_t address)
{
	return graph->is_cubin ? ((uint64_t)section << SECTION_SHIFT) + address : address;
}

static int compare_nodes(const void *left, const void *right)
{
	const struct node *a = left;
	const struct node *b = right;

	return a->place != b->place ? COMPARE(a->place, b->place)
				    : strcmp(a->symbol.name, b->symbol.name);
}

void graph_open(struct graph *graph, Elf *elf)
{
	struct symbol_walk walk = symbol_walk_start(elf);
	struct symbol symbol;
	GElf_Ehdr header;

	*graph = (struct graph){
		.elf = elf,
		.nodes = SCAN_ARRAY(struct node, walk.table.count),
		.is_whole = elf_symbols_open(elf, SHT_SYMTAB).count,
		.is_cubin = gelf_getehdr(elf, &header) && header.e_machine == EM_CUDA,
		.edge_count = 1,
	};
	while (symbol_walk_next(&walk, &symbol)) {
		const uint64_t place = place_of(graph, symbol.elf.st_shndx, symbol.elf.st_value);

		graph->nodes[graph->count++] = (struct node){
			.symbol = symbol, .place = symbol_is_defined(&symbol) ? place : UINT64_MAX};
		graph->defined_count += symbol_is_defined(&symbol);
	}
	qsort(graph->nodes, graph->count, sizeof(struct node), compare_nodes);
	graph->stack = SCAN_ARRAY(struct node *, graph->count);
}

void graph_close(struct graph *graph)
{
	free(graph->nodes);
	free(graph->edges);
	free(graph->stack);
}

static int compare_place_with_node(const void *key, const void *member)
{
	const uint64_t place = *(const uint64_t *)key;
	const struct node *node = member;

	return place < node->place ? -1 : place - node->place >= node->symbol.elf.st_size;
}

static struct node *node_at(const struct graph *graph, uint64_t place)
{
	return bsearch(&place, graph->nodes, graph->defined_count, sizeof(struct node),
		       compare_place_with_node);
}

static struct node *undefined_node(const struct graph *graph, const char *name)
{
	const struct node key = {.symbol.name = name, .place = UINT64_MAX};

	return bsearch(&key, graph->nodes + graph->defined_count,
		       graph->count - graph->defined_count, sizeof(key), compare_nodes);
}

static void add_edge(struct graph *graph, struct node *source, struct node *target)
{
	if (source == target ||
	    (source->first_edge && graph->edges[source->first_edge].target == target))
		return;
	*SCAN_APPEND(graph->edges, graph->edge_count) = (struct edge){target, source->first_edge};
	source->first_edge = graph->edge_count - 1;
	target->is_used = true;
}

static struct node *relocation_target(const struct graph *graph, const struct elf_symbols *symbols,
				      const GElf_Rela *relocation)
{
	GElf_Sym symbol;
	const char *name = elf_symbols_read(symbols, GELF_R_SYM(relocation->r_info), &symbol);
	const bool is_named = *name && GELF_ST_TYPE(symbol.st_info) != STT_SECTION;

	if (is_named && symbol.st_shndx == SHN_UNDEF)
		return undefined_node(graph, name);
	return node_at(graph, place_of(graph, symbol.st_shndx,
				       symbol.st_value + (is_named ? 0 : relocation->r_addend)));
}

static void add_relocation(struct linker *linker, uint64_t place, struct node *target)
{
	struct graph *graph = linker->graph;
	struct node *source = node_at(graph, place);
	const bool is_code = symbol_is_function(&target->symbol);

	if (source) {
		add_edge(graph, source, target);
		target->is_reached_by_pointer |= is_code && !symbol_is_function(&source->symbol);
	} else if (graph->is_cubin) {
		/* A constant bank, which the code reads by offset. */
		target->is_reached_by_pointer = target->is_used = true;
	} else {
		*SCAN_APPEND(linker->pointers, linker->pointer_count) =
			(struct pointer){place, target};
	}
}

/* A cubin also relocates its debug information, and a host image may have kept link-time ones. */
static bool relocates_memory(const struct graph *graph, const GElf_Shdr *header)
{
	GElf_Shdr target;

	if (header->sh_type != SHT_RELA && header->sh_type != SHT_REL)
		return false;
	if (!graph->is_cubin)
		return header->sh_flags & SHF_ALLOC;
	return gelf_getshdr(elf_getscn(graph->elf, header->sh_info), &target) &&
	       (target.sh_flags & SHF_ALLOC);
}

static void link_relocations(struct linker *linker)
{
	const struct graph *graph = linker->graph;
	const struct elf_symbols symbols =
		elf_symbols_open(graph->elf, graph->is_cubin ? SHT_SYMTAB : SHT_DYNSYM);
	GElf_Rela relocation;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(graph->elf, section));) {
		Elf_Data *data = gelf_getshdr(section, &header) && relocates_memory(graph, &header)
					 ? elf_getdata(section, NULL)
					 : NULL;

		if (!data)
			continue;
		for (size_t i = 0; elf_relocation_read(data, i, &relocation); i++) {
			struct node *target = relocation_target(graph, &symbols, &relocation);

			if (target)
				add_relocation(linker,
					       place_of(graph, header.sh_info, relocation.r_offset),
					       target);
		}
	}
}

static int compare_pointers(const void *left, const void *right)
{
	return COMPARE(((const struct pointer *)left)->place,
		       ((const struct pointer *)right)->place);
}

/* The stub's bytes, or NULL if there is none at that address. */
static const unsigned char *stub_at(const struct linker *linker, uint64_t address)
{
	for (size_t i = 0; i < STUB_SECTIONS; i++) {
		const GElf_Sym stub = {.st_shndx = linker->stub_sections[i],
				       .st_value = address,
				       .st_size = STUB_SIZE};
		const unsigned char *bytes = elf_symbol_bytes(linker->graph->elf, &stub);

		if (bytes)
			return bytes;
	}
	return NULL;
}

static void take_operand(void *context, uint64_t place, bool is_branch)
{
	struct linker *linker = context;
	struct node *target = node_at(linker->graph, place);
	const struct pointer key = {.place = place};
	const struct pointer *pointer = NULL;
	const unsigned char *stub = NULL;

	if (target) {
		/* Only the first byte of a function is ever named; the rest are its own jumps. */
		if (symbol_is_function(&target->symbol) ? place == target->place : !is_branch)
			add_edge(linker->graph, linker->function, target);
	} else if (!is_branch && linker->pointer_count &&
		   (pointer = bsearch(&key, linker->pointers, linker->pointer_count, sizeof(key),
				      compare_pointers))) {
		add_edge(linker->graph, linker->function, pointer->target);
	} else if (is_branch && !linker->is_in_stub && (stub = stub_at(linker, place))) {
		linker->is_in_stub = true;
		x86_visit_operands(stub, STUB_SIZE, place, take_operand, linker);
		linker->is_in_stub = false;
	}
}

static void link_code(struct linker *linker)
{
	struct graph *graph = linker->graph;
	size_t total = 0;

	linker->stub_sections[0] = elf_ndxscn(elf_file_section(graph->elf, ".plt"));
	linker->stub_sections[1] = elf_ndxscn(elf_file_section(graph->elf, ".plt.got"));
	if (linker->pointer_count)
		qsort(linker->pointers, linker->pointer_count, sizeof(struct pointer),
		      compare_pointers);
	for (size_t i = 0; i < graph->defined_count && total <= CODE_LIMIT; i++) {
		const struct symbol *symbol = &graph->nodes[i].symbol;
		const unsigned char *code = symbol_is_function(symbol)
						    ? elf_symbol_bytes(graph->elf, &symbol->elf)
						    : NULL;

		if (!code)
			continue;
		linker->function = &graph->nodes[i];
		x86_visit_operands(code, symbol->elf.st_size, symbol->elf.st_value, take_operand,
				   linker);
		total += symbol->elf.st_size;
	}
	/* The stubs of a build with -fcf-protection are not followed. */
	graph->is_whole &= total <= CODE_LIMIT && !elf_file_section(graph->elf, ".plt.sec");
}

void graph_link(struct graph *graph)
{
	struct linker linker = {.graph = graph};

	link_relocations(&linker);
	if (!graph->is_cubin)
		link_code(&linker);
	free(linker.pointers);
}

static size_t push(struct graph *graph, size_t depth, struct node *node)
{
	graph->steps++;
	if (node->visit == graph->visits)
		return depth;
	node->visit = graph->visits;
	graph->stack[depth] = node;
	return depth + 1;
}

void graph_visit(struct graph *graph, struct node *start, node_visitor *visit, void *context)
{
	size_t depth = 0;

	graph->visits++;
	if (start)
		depth = push(graph, depth, start);
	for (size_t i = 0; !start && i < graph->count; i++) {
		if (graph->nodes[i].is_reached_by_pointer && !graph->nodes[i].is_kernel)
			depth = push(graph, depth, &graph->nodes[i]);
	}
	while (depth && graph->steps < STEP_LIMIT) {
		struct node *node = graph->stack[--depth];

		visit(context, node);
		for (size_t edge = node->first_edge; edge; edge = graph->edges[edge].next)
			depth = push(graph, depth, graph->edges[edge].target);
	}
	graph->is_whole &= !depth;
}
