/* The encodings are those of Intel's Software Developer's Manual, volume 2, appendix A. */
#include "src/runtime/check/instruction.h"

#include <string.h>

enum opcode_map {
	MAP_ONE_BYTE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A,
};

/* The operations of the arithmetic rows, and of opcodes 80 to 83. */
enum {
	ALU_OR = 1,
	ALU_AND = 4,
};

struct encoding {
	enum opcode_map map;
	uint8_t opcode;
	uint8_t prefix; /* 0x66, 0xf2, 0xf3 or 0. */
	bool is_wide;	/* REX.W */
	unsigned vector;
	const uint8_t *operands; /* The ModRM byte. */
};

/* A set of opcodes is written as a string. */
#define IS_ANY(byte, set) (memchr(set, byte, sizeof(set) - 1) != NULL)

static const uint8_t *encoding_read_vex(struct encoding *encoding, const uint8_t *code)
{
	static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
	bool is_short = code[0] == 0xc5;
	bool is_evex = code[0] == 0x62;
	uint8_t bits = code[is_short ? 1 : 2];

	encoding->map = is_short ? MAP_0F : code[1] & 3;
	encoding->prefix = prefixes[bits & 3];
	encoding->is_wide = !is_short && bits & 0x80;
	if (!is_evex)
		encoding->vector = bits & 4 ? 32 : 16;
	else if (code[3] & 0x17) /* A broadcast or a mask: only one element is sure. */
		encoding->vector = encoding->is_wide ? 8 : 4;
	else
		encoding->vector = 16U << (code[3] >> 5 & 3);
	return code + (is_short ? 2 : 3) + is_evex;
}

static const uint8_t *encoding_read_escape(struct encoding *encoding, const uint8_t *code)
{
	if ((code[0] & 0xf0) == 0x40)
		encoding->is_wide = *code++ & 8;
	if (code[0] != 0x0f)
		return code;
	encoding->map = code[1] == 0x38 ? MAP_0F38 : code[1] == 0x3a ? MAP_0F3A : MAP_0F;
	return code + (encoding->map == MAP_0F ? 1 : 2);
}

static struct encoding encoding_read(const uint8_t *code)
{
	struct encoding encoding = {.vector = 16};

	for (; IS_ANY(*code, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"); code++)
		if (IS_ANY(*code, "\xf2\xf3") || (*code == 0x66 && !encoding.prefix))
			encoding.prefix = *code;
	code = IS_ANY(*code, "\xc4\xc5\x62") ? encoding_read_vex(&encoding, code)
					     : encoding_read_escape(&encoding, code);
	encoding.opcode = code[0];
	encoding.operands = code + 1;
	return encoding;
}

static unsigned integer_width(const struct encoding *encoding)
{
	return encoding->is_wide ? 8 : encoding->prefix == 0x66 ? 2 : 4;
}

static unsigned one_byte_width(const struct encoding *encoding)
{
	uint8_t opcode = encoding->opcode;

	if (opcode >= 0xd8 && opcode <= 0xdf) /* x87 */
		return IS_ANY(opcode, "\xdc\xdd") ? 8 : 4;
	if (opcode == 0x63)
		return 4;
	return opcode & 1 ? integer_width(encoding) : 1;
}

static unsigned two_byte_width(const struct encoding *encoding)
{
	uint8_t opcode = encoding->opcode;
	uint8_t prefix = encoding->prefix;

	if (IS_ANY(opcode, "\xb6\xbe\xb0\xc0") || (opcode & 0xf0) == 0x90)
		return 1;
	if (IS_ANY(opcode, "\xb7\xbf\xc4"))
		return 2;
	if ((opcode & 0xf0) == 0x40 || (opcode >= 0xa3 && opcode <= 0xc1) || opcode == 0xc3)
		return integer_width(encoding);
	if (IS_ANY(opcode, "\x2a\x6e") || (opcode == 0x7e && prefix == 0x66))
		return encoding->is_wide ? 8 : 4;
	if (IS_ANY(opcode, "\x12\x13\x16\x17\x7e\xd6\xe6") || (opcode == 0x5a && !prefix))
		return 8;
	if (IS_ANY(opcode, "\x2e\x2f"))
		return prefix ? 8 : 4;
	if (prefix >= 0xf2 && !IS_ANY(opcode, "\x5b\x6f\x70\x7f"))
		return prefix == 0xf2 ? 8 : 4;
	return encoding->vector;
}

/* The rest are mostly broadcasts, widenings, gathers and fused multiplications. */
static unsigned three_byte_width(const struct encoding *encoding)
{
	uint8_t opcode = encoding->opcode;
	unsigned element = encoding->is_wide ? 8 : 4;

	if (encoding->map == MAP_0F3A)
		return IS_ANY(opcode, "\x14\x15\x20") ? 1 : opcode == 0x0b ? 8 : element;
	if (opcode >= 0x96 && opcode <= 0xbf && (opcode & 0xf) >= 8)
		return opcode & 1 ? element : encoding->vector;
	if (IS_ANY(opcode, "\x19\x59"))
		return 8;
	return IS_ANY(opcode, "\x22\x32\x78\x79") ? 1 : element;
}

static unsigned encoding_width(const struct encoding *encoding)
{
	if (encoding->map == MAP_ONE_BYTE)
		return one_byte_width(encoding);
	return encoding->map == MAP_0F ? two_byte_width(encoding) : three_byte_width(encoding);
}

/* -1 unless it is one of add, or, adc, sbb, and, sub, xor and cmp. */
static int encoding_alu(const struct encoding *encoding)
{
	if (encoding->map != MAP_ONE_BYTE)
		return -1;
	if (encoding->opcode < 0x40)
		return encoding->opcode >> 3;
	return IS_ANY(encoding->opcode, "\x80\x81\x83") ? encoding->operands[0] >> 3 & 7 : -1;
}

static bool encoding_updates(const struct encoding *encoding)
{
	if (encoding->map == MAP_0F)
		return IS_ANY(encoding->opcode, "\xb0\xb1\xc0\xc1"); /* cmpxchg, xadd */
	/* Shifts, negations and increments too. */
	return encoding_alu(encoding) >= 0 ||
	       (encoding->map == MAP_ONE_BYTE &&
		IS_ANY(encoding->opcode, "\xc0\xc1\xd0\xd1\xd2\xd3\xf6\xf7\xfe\xff"));
}

static bool encoding_is_load(const struct encoding *encoding)
{
	if (encoding->map == MAP_ONE_BYTE)
		return IS_ANY(encoding->opcode, "\x8a\x8b");
	return encoding->map == MAP_0F && IS_ANY(encoding->opcode, "\xb6\xb7");
}

/* For an instruction without an immediate operand. */
static const uint8_t *encoding_end(const struct encoding *encoding)
{
	const uint8_t *next = encoding->operands + 1;
	unsigned mode = encoding->operands[0] >> 6;
	unsigned base = encoding->operands[0] & 7;

	if (base == 4)
		base = *next++ & 7;
	return next + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

/* Code for a bit-field loads, perhaps puts the mask in a register, and then applies it. */
static bool load_is_masked(const struct encoding *load)
{
	struct encoding next = encoding_read(encoding_end(load));

	if (next.map == MAP_ONE_BYTE && (next.opcode & 0xf8) == 0xb8)
		next = encoding_read(next.operands + integer_width(&next));
	return encoding_alu(&next) == ALU_AND;
}

struct instruction instruction_decode(const uint8_t *code)
{
	struct encoding encoding = encoding_read(code);
	int alu = encoding_alu(&encoding);

	return (struct instruction){
		.width = encoding_width(&encoding),
		.updates = encoding_updates(&encoding),
		.masks = alu == ALU_AND || alu == ALU_OR ||
			 (encoding_is_load(&encoding) && load_is_masked(&encoding)),
	};
}
