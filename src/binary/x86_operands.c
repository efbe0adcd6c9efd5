#include "src/binary/x86_operands.h"

#include <Zydis/Zydis.h>

/* Both kinds of offset count from the end of the instruction. */
static void visit_relative(const ZydisDecodedInstruction *instruction, uint64_t end,
			   operand_visitor *visit, void *context)
{
	if (instruction->raw.imm[0].is_relative)
		visit(context, end + (uint64_t)instruction->raw.imm[0].value.s, true);
	else if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
		visit(context, end + (uint64_t)instruction->raw.disp.value, false);
}

void x86_visit_operands(const unsigned char *code, size_t size, uint64_t address,
			operand_visitor *visit, void *context)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction instruction;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (size_t at = 0; at < size;) {
		if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code + at, size - at,
							      &instruction))) {
			at++;
			continue;
		}
		at += instruction.length;
		visit_relative(&instruction, address + at, visit, context);
	}
}
