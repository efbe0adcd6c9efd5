#include "src/check/traps/instruction.h"

#include <Zydis/Zydis.h>

struct range libc_code;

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

static uint64_t value_of(ZydisRegister name, const struct registers *registers)
{
	if (name == ZYDIS_REGISTER_RIP)
		return registers->next;
	return ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_GPR64
		       ? registers->general[ZydisRegisterGetId(name)]
		       : 0;
}

static bool operand_holds(const ZydisDecodedOperand *operand, const struct registers *registers,
			  uintptr_t address)
{
	const uint64_t begin = value_of(operand->mem.base, registers) +
			       value_of(operand->mem.index, registers) * operand->mem.scale +
			       operand->mem.disp.value;

	return operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && address - begin < operand->size / 8U;
}

/* A load into its own base or index, or a gather, leaves no registers to tell its address by. */
static bool hides_its_address(const struct decoded *decoded, const ZydisDecodedOperand *memory)
{
	const ZydisDecodedOperand *target = &decoded->operands[0];

	if (target->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    memory->actions != ZYDIS_OPERAND_ACTION_READ)
		return false;

	const ZydisRegister whole =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, target->reg.value);

	return memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB || whole == memory->mem.base ||
	       whole == memory->mem.index;
}

/* The processor stops some way past the byte, in the middle of the instruction or after it. */
static struct past_access explain_string(const struct decoded *decoded,
					 const struct registers *registers, uintptr_t address)
{
	const ZydisDecodedOperand *nearest = NULL;
	uint64_t least = PAGE;

	for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    distance(value_of(operand->mem.base, registers), address) < least) {
			least = distance(value_of(operand->mem.base, registers), address);
			nearest = operand;
		}
	}
	if (!nearest)
		return (struct past_access){0};

	const bool writes = nearest->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

	return (struct past_access){.reads = !writes, .writes = writes, .width = 1};
}

static bool is_string(const struct decoded *decoded)
{
	return decoded->instruction.meta.category == ZYDIS_CATEGORY_STRINGOP;
}

/* Code cannot be read backwards, so every length is tried, and the registers tell which fits. */
struct past_access instruction_explain(const struct code_around *code,
				       const struct registers *registers, uintptr_t address)
{
	struct past_access load = {0}, guess = {0}, string = {0};
	struct decoded decoded;

	if (decode(code->after, &decoded) && is_string(&decoded))
		string = explain_string(&decoded, registers, address);
	for (size_t length = 1; length <= LONGEST_INSTRUCTION; length++) {
		const bool ends_there =
			decode((const uint8_t *)code + LONGEST_INSTRUCTION - length, &decoded) &&
			decoded.instruction.length == length;
		const ZydisDecodedOperand *memory = ends_there ? memory_operand(&decoded) : NULL;

		if (!memory)
			continue;

		const struct past_access access = {
			.reads = memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ &&
				 decoded.instruction.mnemonic != ZYDIS_MNEMONIC_XCHG,
			.writes = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
			.width = memory->size / 8U};

		if (is_string(&decoded))
			string = string.width ? string
					      : explain_string(&decoded, registers, address);
		else if (!access.reads && (operand_holds(memory, registers, address) ||
					   memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB))
			return access;
		else if (operand_holds(memory, registers, address))
			load = access.width > load.width ? access : load;
		else if (hides_its_address(&decoded, memory))
			guess = access;
	}
	return load.reads ? load : string.width ? string : guess;
}
