/* What an x86-64 instruction does to memory, as far as a page fault does not tell. */
#ifndef OFFTRACE_CHECK_INSTRUCTION_H
#define OFFTRACE_CHECK_INSTRUCTION_H

#include "src/check/base/runtime_calls.h"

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

#endif
