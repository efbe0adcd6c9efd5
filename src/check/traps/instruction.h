/* What an x86-64 instruction does to memory, as far as a fault or a watchpoint does not tell. */
#ifndef OFFTRACE_CHECK_INSTRUCTION_H
#define OFFTRACE_CHECK_INSTRUCTION_H

#include "src/check/base/range.h"

/* Set as the checks start. */
extern struct range libc_code;

struct instruction {
	/*
	 * Of its memory operand. Under a vector mask it errs away from a finding: a load reads one
	 * element, and a store overwrites them all.
	 */
	unsigned width;
	bool updates; /* If it writes, it computes the value from the old one. */
	bool masks;   /* It sets or picks some bits, as for a bit-field; the rest go unused. */
};

/* `code` has a memory operand. The instruction after a plain load is looked at too. */
struct instruction instruction_decode(const uint8_t *code);

/* The general registers in the order of their numbers in an instruction, and the next one's
 * address. */
struct registers {
	uint64_t general[16];
	uint64_t next;
};

/* The bytes of code before `next`, and from there on. */
#define LONGEST_INSTRUCTION 15
struct code_around {
	uint8_t before[LONGEST_INSTRUCTION], after[LONGEST_INSTRUCTION];
};

/* Neither `reads` nor `writes` if that cannot be told. */
struct past_access {
	bool reads, writes;
	unsigned width;
};

/* What the instruction that has just ended did to the byte at `address`. */
struct past_access instruction_explain(const struct code_around *code,
				       const struct registers *registers, uintptr_t address);

#endif
