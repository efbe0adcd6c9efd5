/* The reference graph, on hand-assembled code and on this program's own file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "src/runtime/symbols/graph.h"
#include "src/runtime/symbols/x86_operands.h"

#define CODE_ADDRESS 0x1000
#define DAMAGED_COPIES 100

static void keep_target(void *context, uint64_t target, bool is_branch)
{
	uint64_t *targets = context;

	/* The first of each kind: later bytes of the displacement may look like more. */
	if (!targets[is_branch])
		targets[is_branch] = target;
}

static void operands_count_from_the_end_of_their_instruction(void **state)
{
	static const struct {
		unsigned char code[12];
		size_t size;
		bool is_branch;
	} instructions[] = {
		{{0x8b, 0x05, 0x40}, 6, false},		    /* mov x(%rip), %eax */
		{{0x48, 0x8d, 0x15, 0x40}, 7, false},	    /* lea x(%rip), %rdx */
		{{0xc7, 0x05, 0x40}, 10, false},	    /* movl $0, x(%rip) */
		{{0x66, 0xc7, 0x05, 0x40}, 9, false},	    /* movw $0, x(%rip) */
		{{0x83, 0x3d, 0x40}, 7, false},		    /* cmpl $0, x(%rip) */
		{{0xf6, 0x05, 0x40}, 7, false},		    /* testb $0, x(%rip) */
		{{0xf7, 0x1d, 0x40}, 6, false},		    /* negl x(%rip) */
		{{0xf0, 0x0f, 0xc1, 0x0d, 0x40}, 8, false}, /* lock xadd %ecx, x(%rip) */
		{{0xe8, 0x40}, 5, true},		    /* call x */
		{{0xeb, 0x40}, 2, true},		    /* jmp x */
	};

	(void)state;
	for (size_t i = 0; i < sizeof(instructions) / sizeof(instructions[0]); i++) {
		uint64_t targets[2] = {0};

		x86_visit_operands(instructions[i].code, instructions[i].size, CODE_ADDRESS,
				   keep_target, targets);
		assert_int_equal(targets[instructions[i].is_branch],
				 CODE_ADDRESS + instructions[i].size + 0x40);
	}
}

static volatile int sample_direct, sample_called, sample_pointed, sample_unused;

__attribute__((noinline, used)) static void sample_callee(void)
{
	sample_called = 1;
}

__attribute__((used)) static void sample_kernel(void)
{
	sample_direct = 1;
	sample_callee();
}

__attribute__((used)) static void sample_other(void)
{
	sample_unused = 1;
}

static void sample_virtual(void)
{
	sample_pointed = 1;
}

__attribute__((used)) static void (*const sample_table[])(void) = {sample_virtual};

static struct node *find_node(const struct graph *graph, const char *name)
{
	for (size_t i = 0; i < graph->count; i++) {
		if (!strcmp(graph->nodes[i].symbol.name, name))
			return &graph->nodes[i];
	}
	fail_msg("no symbol %s", name);
	abort();
}

static void mark(void *context, struct node *node)
{
	(void)context;
	node->is_reported = true;
}

static void a_visit_follows_calls_and_nothing_else(void **state)
{
	Elf *elf = elf_file_from_path("/proc/self/exe");
	struct graph graph;

	(void)state;
	graph_open(&graph, elf);
	graph_link(&graph);
	graph_visit(&graph, find_node(&graph, "sample_kernel"), mark, NULL);
	assert_true(find_node(&graph, "sample_direct")->is_reported);
	assert_true(find_node(&graph, "sample_called")->is_reported);
	assert_false(find_node(&graph, "sample_pointed")->is_reported);
	assert_false(find_node(&graph, "sample_unused")->is_reported);
	graph_visit(&graph, NULL, mark, NULL);
	assert_true(find_node(&graph, "sample_pointed")->is_reported);
	graph_close(&graph);
	elf_end(elf);
}

static size_t count_nodes(const unsigned char *bytes, size_t size)
{
	Elf *elf = elf_file_from_memory(bytes, size);
	struct graph graph;

	graph_open(&graph, elf);
	graph_link(&graph);
	graph_visit(&graph, NULL, mark, NULL);
	assert_in_range(graph.defined_count, 0, graph.count);
	graph_close(&graph);
	elf_end(elf);
	return graph.count;
}

static void damaged_files_are_read_within_bounds(void **state)
{
	Elf *elf = elf_file_from_path("/proc/self/exe");
	size_t size = 0;
	const char *whole = elf_rawfile(elf, &size);
	unsigned char *damaged = malloc(size);
	unsigned seed = 1;
	size_t nodes = 0;

	(void)state;
	for (int copy = 0; copy < DAMAGED_COPIES; copy++) {
		memcpy(damaged, whole, size);
		for (size_t i = 0; i < size / 200; i++)
			damaged[(size_t)rand_r(&seed) % size] = (unsigned char)rand_r(&seed);
		nodes += count_nodes(damaged, size);
	}
	assert_true(nodes > 0);
	free(damaged);
	elf_end(elf);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operands_count_from_the_end_of_their_instruction),
		cmocka_unit_test(a_visit_follows_calls_and_nothing_else),
		cmocka_unit_test(damaged_files_are_read_within_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
