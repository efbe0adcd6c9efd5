/* A walk's calls: into the image, into libomp, which calls back, and into other libraries. */
#include "src/check/pointers/walker.h"

#include <fnmatch.h>

/* More than any frame that a team's function could take its parameters from. */
#define FORK_GAP 4096
#define MOST_SHARED 64

static const unsigned parameter_registers[] = {RDI, RSI, RDX, RCX, R8, R9};

/* As the callee sees it, with the stack pointer at the return address. */
static void set_parameter(struct walker *walker, size_t index, struct value value)
{
	struct walk_state *state = &walker->state;

	if (index < LENGTH(parameter_registers))
		state->registers[parameter_registers[index]] = value;
	else
		walker_store(walker,
			     value_exact(state->registers[RSP].address +
					 (index - LENGTH(parameter_registers) + 1) * WORD),
			     WORD, value);
}

static struct value get_parameter(struct walker *walker, size_t index)
{
	const struct walk_state *state = &walker->state;

	if (index < LENGTH(parameter_registers))
		return state->registers[parameter_registers[index]];
	return walker_load(walker,
			   value_exact(state->registers[RSP].address +
				       (index - LENGTH(parameter_registers) + 1) * WORD),
			   WORD);
}

/* Such a kernel gets an array of pointers to its parameters. */
static void set_slot(struct walker *walker, size_t index, struct value value)
{
	const uintptr_t slot = STACK_TOP + (1 + 2 * index) * WORD;

	walker_store(walker, value_exact(STACK_TOP + STACK_TOP / 4 + index * WORD), WORD,
		     value_exact(slot));
	walker_store(walker, value_exact(slot), WORD, value);
	walker->state.registers[RDI] = value_exact(STACK_TOP + STACK_TOP / 4);
}

void walker_start(struct walker *walker)
{
	const struct walk_order *order = walker->order;

	walker->state.code = order->code.entry;
	walker->state.registers[RSP] = value_exact(STACK_TOP);
	for (size_t index = 0; index < order->launch->argument_count; index++)
		(order->code.takes_slots ? set_slot : set_parameter)(
			walker, index,
			walker_classify(walker, order->launch->arguments[index], index + 1));
	for (const struct stand_in *word = order->stand_ins;
	     word < order->stand_ins + order->stand_in_count; word++)
		state_store(&walker->state, word->address,
			    (struct value){word->value, word->address, VALUE_EXACT, 0});
}

void walker_return(struct walker *walker)
{
	struct walk_state *state = &walker->state;

	if (!state->depth) {
		walker->has_path_ended = true;
		return;
	}

	const struct frame frame = state->frames[--state->depth];

	state->code = frame.resume;
	state->registers[RSP] = value_exact(frame.stack);
	state_forget(state, (struct range){STACK_TOP / 2, frame.stack});
}

static void return_from_library(struct walker *walker)
{
	static const unsigned clobbered[] = {RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11};

	for (size_t index = 0; index < LENGTH(clobbered); index++)
		walker->state.registers[clobbered[index]] = (struct value){0};
	for (size_t index = FIRST_VECTOR; index < REGISTER_COUNT; index++)
		walker->state.registers[index] = (struct value){0};
	walker_return(walker);
}

/* It may follow whatever its registers hold. What it then finds on the stack, the walk cannot see.
 */
static void call_unknown(struct walker *walker)
{
	for (size_t index = 0; index < LENGTH(parameter_registers); index++)
		walker_follow(walker, get_parameter(walker, index), 0);
	return_from_library(walker);
}

/* fork(location, count, function, shared...) runs function(thread, bound, shared...). */
static void call_fork(struct walker *walker)
{
	const struct value function = get_parameter(walker, 2);
	const size_t count = get_parameter(walker, 1).address;
	struct value shared[MOST_SHARED];

	if (function.kind != VALUE_EXACT || count > MOST_SHARED) {
		walker_give_up(walker);
		return;
	}
	for (size_t index = 0; index < count; index++)
		shared[index] = get_parameter(walker, 3 + index);
	walker->state.registers[RSP].address -= FORK_GAP;
	walker->state.code = function.address;
	set_parameter(walker, 0, (struct value){0});
	set_parameter(walker, 1, (struct value){0});
	for (size_t index = 0; index < count; index++)
		set_parameter(walker, 2 + index, shared[index]);
}

static void call_without_return(struct walker *walker)
{
	walker->has_path_ended = true;
}

static void call_library(struct walker *walker, const char *name)
{
	static const struct {
		const char *pattern;
		void (*handle)(struct walker *walker);
	} kinds[] = {
		{"__kmpc_fork_call", call_fork},
		{"__kmpc_fork_teams", call_fork},
		{"__kmpc_fork*", walker_give_up},
		{"__kmpc_*task_alloc", walker_give_up},
		{"__kmpc_copyprivate", walker_give_up},
		{"__kmpc_*", return_from_library},
		{"omp_*", return_from_library},
		{"mem[cm][po]*", walker_give_up},
		{"_Fortran*", walker_give_up},
		{"abort", call_without_return},
		{"exit", call_without_return},
		{"__assert_fail", call_without_return},
		{"__stack_chk_fail", call_without_return},
		{"*", call_unknown},
	};
	size_t index = 0;

	while (fnmatch(kinds[index].pattern, name, 0))
		index++;
	kinds[index].handle(walker);
}

/* The loader fills a function's slot only at its first call, so this goes by the relocation. */
static bool jump_through_import(struct walker *walker, const ZydisDecodedOperand *operand)
{
	const uintptr_t bias = walker->order->code.bias;
	GElf_Sym symbol;
	const char *name =
		operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
				operand->mem.base == ZYDIS_REGISTER_RIP
			? elf_file_import(walker->elf,
					  walker_address(walker, operand).address - bias, &symbol)
			: NULL;

	if (name && symbol.st_shndx == SHN_UNDEF)
		call_library(walker, name);
	else if (name)
		walker->state.code = bias + symbol.st_value;
	return name;
}

static void jump_to_value(struct walker *walker, struct value target)
{
	walker_follow(walker, target, target.kind == VALUE_EXACT ? target.address : 0);
	if (target.kind != VALUE_EXACT)
		walker_give_up(walker);
	else if (target.source)
		call_unknown(walker);
	else
		walker->state.code = target.address;
}

void walker_jump(struct walker *walker)
{
	const ZydisDecodedOperand *operand = &walker->operands[0];

	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		walker->state.code += (uintptr_t)operand->imm.value.s;
	else if (!jump_through_import(walker, operand))
		jump_to_value(walker, walker_read(walker, operand));
}

void walker_call(struct walker *walker)
{
	struct walk_state *state = &walker->state;
	ZydisDecodedOperand *operand = &walker->operands[0];

	if (state->depth == FRAME_DEPTH || state->registers[RSP].kind != VALUE_EXACT) {
		walker_give_up(walker);
		return;
	}
	state->frames[state->depth++] = (struct frame){state->code, state->registers[RSP].address};
	state->registers[RSP].address -= WORD;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RSP)
		operand->mem.disp.value += (int64_t)WORD;
	walker_jump(walker);
}
