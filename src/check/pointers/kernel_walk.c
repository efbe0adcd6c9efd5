/* A walk's paths, and what each instruction does to the values. */
#include "src/check/pointers/kernel_walk.h"
#include "src/check/pointers/walker.h"

#include <stdlib.h>
#include <string.h>

#include "src/check/memory/host_memory.h"

/* About 30 ms. */
#define INSTRUCTION_LIMIT 50000
#define PENDING_LIMIT 512
#define CODE_WINDOW 256
/* An aligned frame is taken to lie this far below, so that it meets no other. */
#define ALIGNMENT_GAP 4096

struct paths {
	struct walker walker;
	struct facts facts;
	struct walk_state *pending[PENDING_LIMIT];
	size_t pending_count;
	struct range window;
	uint8_t bytes[CODE_WINDOW];
};

/* The code ends somewhere after the last function, so the system reads it. */
static bool fetch(struct paths *paths, uintptr_t code)
{
	const size_t in_page = smaller(CODE_WINDOW, round_up(code + 1, PAGE) - code);

	if (code >= paths->window.begin && code + ZYDIS_MAX_INSTRUCTION_LENGTH <= paths->window.end)
		return true;
	paths->window = range_at(
		code, host_memory_read(paths->bytes, code, CODE_WINDOW) ? CODE_WINDOW : in_page);
	return range_size(paths->window) == CODE_WINDOW ||
	       host_memory_read(paths->bytes, code, in_page);
}

static bool decode(struct paths *paths)
{
	struct walker *walker = &paths->walker;
	const uintptr_t code = walker->state.code;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!walker_is_in_image(walker, code) || !fetch(paths, code) ||
	    ZYAN_FAILED(ZydisDecoderDecodeFull(
		    &decoder, paths->bytes + (code - paths->window.begin), paths->window.end - code,
		    &walker->instruction, walker->operands)))
		return false;
	walker->state.code += walker->instruction.length;
	return true;
}

/* Keeps the state as it is, for a path that goes on at `code`. */
static void branch_off(struct paths *paths, uintptr_t code)
{
	struct walk_state *state = &paths->walker.state;
	const uintptr_t own = state->code;

	state->code = code;
	if (paths->pending_count == PENDING_LIMIT) {
		walker_give_up(&paths->walker);
	} else if (facts_add(&paths->facts, state)) {
		paths->pending[paths->pending_count] = must_resize(NULL, 1, sizeof(*state));
		*paths->pending[paths->pending_count++] = *state;
	}
	state->code = own;
}

static void push(struct walker *walker)
{
	const struct value value = walker_read(walker, &walker->operands[0]);

	walker->state.registers[RSP].address -= WORD;
	walker_store(walker, walker->state.registers[RSP], WORD, value);
}

static struct value pop(struct walker *walker)
{
	const struct value value = walker_load(walker, walker->state.registers[RSP], WORD);

	walker->state.registers[RSP].address += WORD;
	return value;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

/* The frame's own addresses are the same in each turn of a loop. */
static struct value load_address(struct walker *walker)
{
	const ZydisDecodedOperand *operand = &walker->operands[1];
	const struct value address = walker_address(walker, operand);
	const bool is_of_frame = value_is_on_stack(address) && !address.steps &&
				 (operand->mem.base == ZYDIS_REGISTER_RSP ||
				  operand->mem.base == ZYDIS_REGISTER_RBP) &&
				 !is_register(&walker->operands[0], operand->mem.base);
	struct value base = address;

	if (is_of_frame || operand->mem.base == ZYDIS_REGISTER_RIP || address.kind != VALUE_EXACT)
		return address;
	base.address -= (uintptr_t)operand->mem.disp.value;
	return value_step(base, operand->mem.disp.value);
}

static struct value compute_with_constant(struct walker *walker, struct value value)
{
	const ZydisMnemonic mnemonic = walker->instruction.mnemonic;
	const int64_t constant = walker->operands[1].imm.value.s;
	const int64_t offset = mnemonic == ZYDIS_MNEMONIC_ADD	? constant
			       : mnemonic == ZYDIS_MNEMONIC_SUB ? -constant
								: 0;

	if (!is_register(&walker->operands[0], ZYDIS_REGISTER_RSP))
		return offset ? value_step(value, offset) : value_blur(value);
	value.address += (uintptr_t)(offset ?: -ALIGNMENT_GAP);
	return value;
}

/* Of an instruction with two operands. */
static struct value compute_pair(struct walker *walker)
{
	const ZydisDecodedOperand *operands = walker->operands;
	const struct value left = walker_read(walker, &operands[0]);
	const struct value right = walker_read(walker, &operands[1]);

	if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return compute_with_constant(walker, left);
	if (walker->instruction.mnemonic == ZYDIS_MNEMONIC_SUB && value_is_address(right))
		return (struct value){0};
	return value_combine(left, right);
}

static bool clears_itself(const struct walker *walker)
{
	const ZydisDecodedOperand *last =
		&walker->operands[walker->instruction.operand_count_visible - 1];

	return strstr(ZydisMnemonicGetString(walker->instruction.mnemonic), "xor") &&
	       last->type == ZYDIS_OPERAND_TYPE_REGISTER && is_register(last - 1, last->reg.value);
}

static void compute(struct walker *walker)
{
	const ZydisDecodedOperand *end = walker->operands + walker->instruction.operand_count;
	struct value value = {0};

	for (const ZydisDecodedOperand *operand = walker->operands; operand < end; operand++)
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ && !clears_itself(walker))
			value = value_combine(value, walker_read(walker, operand));
	for (const ZydisDecodedOperand *operand = walker->operands; operand < end; operand++)
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			walker_write(walker, operand, value);
}

/* A fork's count of shared variables is the one number that matters. */
static void move(struct walker *walker)
{
	const ZydisDecodedOperand *operands = walker->operands;

	walker_write(walker, &operands[0], walker_read(walker, &operands[1]));
	if (is_register(&operands[0], ZYDIS_REGISTER_ESI) &&
	    operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		walker->state.registers[RSI].address = operands[1].imm.value.u;
}

static void execute_plain(struct walker *walker)
{
	switch (walker->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		move(walker);
		break;
	case ZYDIS_MNEMONIC_LEA:
		walker_write(walker, &walker->operands[0], load_address(walker));
		break;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_AND:
		walker_write(walker, &walker->operands[0], compute_pair(walker));
		break;
	case ZYDIS_MNEMONIC_PUSH:
		push(walker);
		break;
	case ZYDIS_MNEMONIC_POP:
		walker_write(walker, &walker->operands[0], pop(walker));
		break;
	case ZYDIS_MNEMONIC_LEAVE:
		walker->state.registers[RSP] = walker->state.registers[RBP];
		walker->state.registers[RBP] = pop(walker);
		break;
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_INT3:
		walker->has_path_ended = true;
		break;
	default:
		if (walker->instruction.meta.category != ZYDIS_CATEGORY_DATAXFER ||
		    !walker_move_slots(walker))
			compute(walker);
	}
}

static void execute(struct paths *paths)
{
	struct walker *walker = &paths->walker;

	switch (walker->instruction.meta.category) {
	case ZYDIS_CATEGORY_CALL:
		walker_call(walker);
		break;
	case ZYDIS_CATEGORY_RET:
		walker_return(walker);
		break;
	case ZYDIS_CATEGORY_COND_BR:
		branch_off(paths, walker->state.code + (uintptr_t)walker->operands[0].imm.value.s);
		break;
	case ZYDIS_CATEGORY_UNCOND_BR:
		walker_jump(walker);
		walker->has_path_ended |= !facts_add(&paths->facts, &walker->state);
		break;
	case ZYDIS_CATEGORY_CMOV:
		branch_off(paths, walker->state.code);
		move(walker);
		break;
	case ZYDIS_CATEGORY_STRINGOP:
		walker_give_up(walker);
		break;
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
		break;
	default:
		execute_plain(walker);
	}
}

static bool take_next_path(struct paths *paths)
{
	if (!paths->pending_count)
		return false;
	paths->walker.state = *paths->pending[--paths->pending_count];
	paths->walker.has_path_ended = false;
	free(paths->pending[paths->pending_count]);
	return true;
}

struct walk_result kernel_walk(const struct walk_order *order)
{
	struct paths *paths = must_allocate(1, sizeof(*paths));
	struct walker *walker = &paths->walker;

	walker->order = order;
	walker->elf = elf_file_from_memory(order->code.image.bytes, order->code.image.size);
	walker_start(walker);
	for (size_t count = 0; !walker->has_path_ended || take_next_path(paths); count++) {
		if (count >= INSTRUCTION_LIMIT || facts_are_full(&paths->facts) ||
		    walker->state.registers[RSP].kind != VALUE_EXACT || !decode(paths))
			walker_give_up(walker);
		else
			execute(paths);
	}

	const struct walk_result result = walker->result;

	elf_end(walker->elf);
	free(paths);
	return result;
}
