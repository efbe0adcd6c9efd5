/* What a walk knows at one point of a kernel: the addresses in its registers and on its stack. */
#ifndef OFFTRACE_CHECK_POINTERS_WALK_STATE_H
#define OFFTRACE_CHECK_POINTERS_WALK_STATE_H

#include "src/check/base/range.h"

/* The walk's stack is imaginary, and lies where no process has memory. */
#define STACK_TOP ((uintptr_t)1 << 62)
#define WORD sizeof(uintptr_t)

enum value_kind {
	VALUE_NUMBER,
	VALUE_WORD, /* Any word of the memory around `address`; with 0, of any memory. */
	VALUE_COPY, /* Only in a vector register: `steps` bytes of the stack, from `address`. */
	VALUE_NEAR, /* The address, plus an unknown offset; with 0, any of the device's. */
	VALUE_EXACT,
};

struct value {
	uintptr_t address;
	uintptr_t source; /* Of a host address: where it was loaded, or its parameter from 1. */
	uint8_t kind;
	uint8_t steps; /* Additions so far. A loop must not make new values for ever. */
};

/* The general registers by their numbers in an instruction, then the vector registers. */
enum {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	R8,
	R9,
	R10,
	R11,
	FIRST_VECTOR = 16,
	REGISTER_COUNT = 48,
};

#define SLOT_LIMIT 160
#define FRAME_DEPTH 16

struct walk_state {
	uintptr_t code;
	struct value registers[REGISTER_COUNT];
	struct frame {
		uintptr_t resume; /* The caller's next instruction, */
		uintptr_t stack;  /* and its stack pointer. */
	} frames[FRAME_DEPTH];
	size_t depth;
	/* The stack's words that hold addresses, and the other words that the kernel has replaced.
	 */
	struct slot {
		uintptr_t address;
		struct value value;
	} slots[SLOT_LIMIT];
	size_t slot_count;
};

static inline bool is_on_stack(uintptr_t address)
{
	return address > STACK_TOP / 2;
}

static inline bool value_is_address(struct value value)
{
	return value.kind >= VALUE_NEAR;
}

static inline bool value_is_on_stack(struct value value)
{
	return value_is_address(value) && is_on_stack(value.address);
}

static inline struct value value_exact(uintptr_t address)
{
	return (struct value){.address = address, .kind = VALUE_EXACT};
}

/* The value plus a constant, and plus what is not known. */
struct value value_step(struct value value, int64_t offset);
struct value value_blur(struct value value);
/* What arithmetic on the two gives: an address wins over a word, which is then its index. */
struct value value_combine(struct value one, struct value other);

/* NULL if the state has nothing there. */
const struct value *state_slot(const struct walk_state *state, uintptr_t address);
/* False if there is no room. */
bool state_store(struct walk_state *state, uintptr_t address, struct value value);
void state_forget(struct walk_state *state, struct range addresses);

#define FACT_LIMIT 65536

/* Each value that each register and slot has had at each instruction. All zeros is empty. */
struct facts {
	uint64_t hashes[FACT_LIMIT];
	size_t count;
};

/* Adds the state's. False if it has no new one, so that following it would show nothing more. */
bool facts_add(struct facts *facts, const struct walk_state *state);

static inline bool facts_are_full(const struct facts *facts)
{
	return facts->count > FACT_LIMIT / 2;
}

#endif
