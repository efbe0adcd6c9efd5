/* What the parts of a kernel's walk share. */
#ifndef OFFTRACE_CHECK_POINTERS_WALKER_H
#define OFFTRACE_CHECK_POINTERS_WALKER_H

#include <Zydis/Zydis.h>

#include "src/binary/elf_file.h"
#include "src/check/pointers/walk_order.h"
#include "src/check/pointers/walk_state.h"

struct walker {
	const struct walk_order *order;
	struct walk_result result;
	Elf *elf;
	struct walk_state state; /* Its `code` is already that of the next instruction. */
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	bool has_path_ended;
};

static inline void walker_give_up(struct walker *walker)
{
	walker->result.is_incomplete = walker->has_path_ended = true;
}

static inline bool walker_is_in_image(const struct walker *walker, uintptr_t address)
{
	return address >= walker->order->code.begin && address < walker->order->code.end;
}

/* walk_operands.c */
struct value walker_classify(const struct walker *walker, uintptr_t word, uintptr_t source);
/* The instruction goes through this address. `callee` is 0 unless it calls it. */
void walker_follow(struct walker *walker, struct value address, uintptr_t callee);
struct value walker_address(struct walker *walker, const ZydisDecodedOperand *operand);
struct value walker_load(struct walker *walker, struct value address, size_t size);
void walker_store(struct walker *walker, struct value address, size_t size, struct value value);
struct value walker_read(struct walker *walker, const ZydisDecodedOperand *operand);
void walker_write(struct walker *walker, const ZydisDecodedOperand *operand, struct value value);
/* For a move: optimised code passes pairs of parameters on as vectors. False if it is no such. */
bool walker_move_slots(struct walker *walker);

/* walk_calls.c */
void walker_start(struct walker *walker);
void walker_call(struct walker *walker);
void walker_jump(struct walker *walker);
void walker_return(struct walker *walker);

#endif
