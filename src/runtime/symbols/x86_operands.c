#include "src/runtime/symbols/x86_operands.h"

#include <string.h>

enum {
	OPCODE_CALL = 0xe8,
	OPCODE_JUMP = 0xe9,
	OPCODE_SHORT_JUMP = 0xeb,
	OPCODE_ESCAPE = 0x0f,
	PREFIX_16_BITS = 0x66,
	MODRM_ADDRESSING = 0xc7,
	MODRM_RIP_RELATIVE = 0x05,
	MODRM_EXTENSION = 0x38,
};

/*
 * A displacement counts from the end of its instruction, and a constant may follow it. Vector
 * instructions with a constant are not told apart: that is one byte, and they seldom name globals.
 */
static size_t constant_size(const unsigned char *code, size_t modrm)
{
	const unsigned char before = modrm > 1 ? code[modrm - 2] : 0;
	const size_t full = before == PREFIX_16_BITS ? 2 : 4;
	const bool is_test = !(code[modrm] & MODRM_EXTENSION);

	if (before == OPCODE_ESCAPE)
		return 0;
	switch (code[modrm - 1]) {
	case 0x69: /* imul */
	case 0x81: /* add, cmp and their like */
	case 0xc7: /* mov */
		return full;
	case 0x6b:
	case 0x80:
	case 0x83:
	case 0xc0: /* shifts */
	case 0xc1:
	case 0xc6:
		return 1;
	case 0xf6:
		return is_test;
	case 0xf7:
		return is_test ? full : 0;
	default:
		return 0;
	}
}

static uint64_t displacement_at(const unsigned char *code)
{
	int32_t displacement;

	memcpy(&displacement, code, sizeof(displacement));
	return (uint64_t)(int64_t)displacement;
}

void x86_visit_operands(const unsigned char *code, size_t size, uint64_t address,
			operand_visitor *visit, void *context)
{
	for (size_t at = 0; at + sizeof(int32_t) < size; at++) {
		const uint64_t end = address + at + 1 + sizeof(int32_t);

		if (code[at] == OPCODE_CALL || code[at] == OPCODE_JUMP)
			visit(context, end + displacement_at(code + at + 1), true);
		else if (at && (code[at] & MODRM_ADDRESSING) == MODRM_RIP_RELATIVE)
			visit(context,
			      end + constant_size(code, at) + displacement_at(code + at + 1),
			      false);
	}
	/* A tail call to a neighbour. */
	if (size >= 2 && code[size - 2] == OPCODE_SHORT_JUMP)
		visit(context, address + size + (uint64_t)(int8_t)code[size - 1], true);
}
