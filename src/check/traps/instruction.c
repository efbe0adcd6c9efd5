#include "src/check/traps/instruction.h"

#include <Zydis/Zydis.h>

struct decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	const uint8_t *next;
};

/* Zydis allocates nothing and reads no byte past the instruction, so a signal handler may call it.
 */
static bool decode(const uint8_t *code, struct decoded *decoded)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
					       &decoded->instruction, decoded->operands)))
		return false;
	decoded->next = code + decoded->instruction.length;
	return true;
}

static const ZydisDecodedOperand *memory_operand(const struct decoded *decoded)
{
	for (size_t i = 0; i < decoded->instruction.operand_count; i++)
		if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
			return &decoded->operands[i];
	return NULL;
}

static bool has_element_mask(const ZydisDecodedInstruction *instruction)
{
	switch (instruction->mnemonic) {
	case ZYDIS_MNEMONIC_VMASKMOVPD:
	case ZYDIS_MNEMONIC_VMASKMOVPS:
	case ZYDIS_MNEMONIC_VPMASKMOVD:
	case ZYDIS_MNEMONIC_VPMASKMOVQ:
		return true;
	default:
		return instruction->avx.mask.mode > ZYDIS_MASK_MODE_DISABLED;
	}
}

static bool is_move(const struct decoded *decoded, ZydisOperandType source)
{
	const ZydisMnemonic mnemonic = decoded->instruction.mnemonic;

	return (mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVZX) &&
	       decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       decoded->operands[1].type == source;
}

/* Code for a bit-field loads, perhaps puts the mask in a register, and then applies it. */
static bool is_bit_field_load(const struct decoded *load)
{
	struct decoded next;

	if (!is_move(load, ZYDIS_OPERAND_TYPE_MEMORY) || !decode(load->next, &next))
		return false;
	if (is_move(&next, ZYDIS_OPERAND_TYPE_IMMEDIATE) && !decode(next.next, &next))
		return false;
	return next.instruction.mnemonic == ZYDIS_MNEMONIC_AND;
}

static bool picks_bits(const struct decoded *decoded)
{
	switch (decoded->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_BTR:
	case ZYDIS_MNEMONIC_BTS:
		return true;
	default:
		return is_bit_field_load(decoded);
	}
}

struct instruction instruction_decode(const uint8_t *code)
{
	struct decoded decoded;
	const ZydisDecodedOperand *memory =
		decode(code, &decoded) ? memory_operand(&decoded) : NULL;

	/* Of an instruction that is newer than Zydis, claim as little as possible. */
	if (!memory)
		return (struct instruction){.width = 1, .masks = true};

	const bool reads = memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	const bool writes = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	const bool is_masked_load = !writes && has_element_mask(&decoded.instruction);

	return (struct instruction){
		.width = (is_masked_load ? memory->element_size : memory->size) / 8,
		/* Compilers use xchg for an atomic store, and drop what it read. */
		.updates = reads && writes && decoded.instruction.mnemonic != ZYDIS_MNEMONIC_XCHG,
		.masks = picks_bits(&decoded),
	};
}
