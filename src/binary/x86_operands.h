/* The addresses that position-independent x86-64 code names. */
#ifndef OFFTRACE_BINARY_X86_OPERANDS_H
#define OFFTRACE_BINARY_X86_OPERANDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void operand_visitor(void *context, uint64_t target, bool is_branch);

/*
 * Visits the target of each call, jump and RIP-relative operand in code that runs at `address`.
 * Bytes that are no instruction are skipped.
 */
void x86_visit_operands(const unsigned char *code, size_t size, uint64_t address,
			operand_visitor *visit, void *context);

#endif
