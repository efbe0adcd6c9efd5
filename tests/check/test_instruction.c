/* The decoder against the assembler's own encodings. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "src/check/traps/instruction.h"

/* The instructions, assembled as data. Registers are written with %%. */
#define DECODE(assembly) \
	({ \
		const uint8_t *code; \
		__asm__(".pushsection .rodata\n1: " assembly "; ret; .skip 16\n.popsection\n" \
			"lea 1b(%%rip), %0" \
			: "=r"(code)); \
		instruction_decode(code); \
	})
#define ASSERT_WIDTH(assembly, bytes) assert_int_equal(DECODE(assembly).width, bytes)

static void integer_widths(void **state)
{
	(void)state;
	ASSERT_WIDTH("movb (%%rax), %%cl", 1);
	ASSERT_WIDTH("movw %%cx, (%%rax)", 2);
	ASSERT_WIDTH("movl 8(%%r9,%%rbx,4), %%ecx", 4);
	ASSERT_WIDTH("movq (%%rax), %%rcx", 8);
	ASSERT_WIDTH("movslq (%%rax), %%rcx", 4);
	ASSERT_WIDTH("movzbl (%%rax), %%ecx", 1);
	ASSERT_WIDTH("movswq (%%rax), %%rcx", 2);
	ASSERT_WIDTH("imulq (%%rax), %%rcx", 8);
	ASSERT_WIDTH("cmpb $0, (%%rax)", 1);
	ASSERT_WIDTH("setne (%%rax)", 1);
	ASSERT_WIDTH("rep movsb", 1);
}

static void floating_point_widths(void **state)
{
	(void)state;
	ASSERT_WIDTH("movss (%%rax), %%xmm0", 4);
	ASSERT_WIDTH("addsd (%%rax), %%xmm9", 8);
	ASSERT_WIDTH("ucomisd (%%rax), %%xmm0", 8);
	ASSERT_WIDTH("cvtsi2sdl (%%rax), %%xmm0", 4);
	ASSERT_WIDTH("movd (%%rax), %%xmm0", 4);
	ASSERT_WIDTH("movq (%%rax), %%xmm0", 8);
	ASSERT_WIDTH("movhpd (%%rax), %%xmm0", 8);
	ASSERT_WIDTH("fldl (%%rax)", 8);
	ASSERT_WIDTH("fstpt (%%rax)", 10);
	ASSERT_WIDTH("vfmadd231sd (%%rax), %%xmm1, %%xmm0", 8);
}

static void vector_widths(void **state)
{
	(void)state;
	ASSERT_WIDTH("movups (%%rax), %%xmm0", 16);
	ASSERT_WIDTH("movdqu (%%rax), %%xmm0", 16);
	ASSERT_WIDTH("vmulpd (%%r8), %%ymm1, %%ymm0", 32);
	ASSERT_WIDTH("vfmadd231pd (%%rax), %%ymm1, %%ymm0", 32);
	ASSERT_WIDTH("vbroadcastsd (%%rax), %%ymm0", 8);
	ASSERT_WIDTH("vmovupd (%%rax), %%zmm0", 64);
	ASSERT_WIDTH("vmovupd (%%rax), %%zmm0%{%%k1%}", 8);
}

static void parts_of_vectors(void **state)
{
	(void)state;
	ASSERT_WIDTH("vextractf128 $1, %%ymm0, (%%rax)", 16);
	ASSERT_WIDTH("vextractf64x4 $1, %%zmm0, (%%rax)", 32);
	ASSERT_WIDTH("vinsertf128 $1, (%%rax), %%ymm1, %%ymm0", 16);
	ASSERT_WIDTH("vbroadcastf128 (%%rax), %%ymm0", 16);
	ASSERT_WIDTH("vcvtps2pd (%%rax), %%ymm0", 16);
	ASSERT_WIDTH("vcvtps2ph $0, %%ymm0, (%%rax)", 16);
	ASSERT_WIDTH("vpmovzxbd (%%rax), %%ymm0", 8);
	ASSERT_WIDTH("vpmovqd %%zmm0, (%%rax)", 32);
	ASSERT_WIDTH("pextrw $1, %%xmm0, (%%rax)", 2);
	ASSERT_WIDTH("vaddpd (%%rax)%{1to8%}, %%zmm1, %%zmm0", 8);
	ASSERT_WIDTH("vgatherdpd %%ymm2, (%%rax,%%xmm1,8), %%ymm0", 8);
	ASSERT_WIDTH("vscatterdps %%zmm0, (%%rax,%%zmm1,4)%{%%k1%}", 4);
}

static void masked_loads_are_narrow_and_masked_stores_wide(void **state)
{
	(void)state;
	ASSERT_WIDTH("vmovdqu8 (%%rax), %%zmm0%{%%k1%}%{z%}", 1);
	ASSERT_WIDTH("vmaskmovps (%%rax), %%ymm1, %%ymm0", 4);
	ASSERT_WIDTH("vpmaskmovq (%%rax), %%ymm1, %%ymm0", 8);
	ASSERT_WIDTH("vmovupd %%zmm0, (%%rax)%{%%k1%}", 64);
	ASSERT_WIDTH("vmaskmovps %%ymm0, %%ymm1, (%%rax)", 32);
}

static void unknown_instruction_uses_no_value(void **state)
{
	(void)state;
	ASSERT_WIDTH(".byte 0x06", 1);
	assert_true(DECODE(".byte 0x06").masks);
}

static void updates_read_what_they_write(void **state)
{
	(void)state;
	assert_true(DECODE("addl $3, (%%rax)").updates);
	assert_true(DECODE("incq (%%rax)").updates);
	assert_true(DECODE("lock xaddl %%ecx, (%%rax)").updates);
	assert_true(DECODE("lock cmpxchgq %%rcx, (%%rax)").updates);
	assert_false(DECODE("xchgl %%ecx, (%%rax)").updates);
	assert_false(DECODE("rep movsb").updates);
	assert_false(DECODE("vmovupd %%zmm0, (%%rax)%{%%k1%}").updates);
	assert_false(DECODE("vmaskmovps %%ymm0, %%ymm1, (%%rax)").updates);
	assert_false(DECODE("movl $3, (%%rax)").updates);
	assert_false(DECODE("movsd %%xmm0, (%%rax)").updates);
}

static void bit_fields_are_masked(void **state)
{
	(void)state;
	assert_true(DECODE("orb $1, (%%rax)").masks);
	assert_true(DECODE("lock btsl $3, (%%rax)").masks);
	assert_true(DECODE("movb (%%rax), %%cl; andb $-8, %%cl").masks);
	assert_true(DECODE("movl 400(%%rax,%%rdx,4), %%ecx; andl %%esi, %%ecx").masks);
	assert_true(DECODE("movq 8(%%rax), %%rcx; movabsq $1<<40, %%rdx; andq %%rdx, %%rcx").masks);
	assert_false(DECODE("movl (%%rax), %%ecx; addl $1, %%ecx").masks);
}

#define ADDRESS 0x10000
enum {
	RAX,
	RCX,
	RSI = 6,
	RDI
};

/* `before` has just run, and `after` comes next. */
#define EXPLAIN(before, after, ...) \
	({ \
		const struct code_around *code; \
		__asm__(".pushsection .rodata\n.skip 16, 0x90\n" before "\n1: " after \
			"; .skip 16, 0x90\n.popsection\nlea 1b-15(%%rip), %0" \
			: "=r"(code)); \
		instruction_explain(code, &(struct registers){.general = {__VA_ARGS__}}, ADDRESS); \
	})

static void assert_access(struct past_access access, bool reads, bool writes)
{
	assert_int_equal(access.reads, reads);
	assert_int_equal(access.writes, writes);
}

static void past_reads_and_writes_are_told_apart(void **state)
{
	(void)state;
	assert_access(EXPLAIN("addsd 8(%%rax), %%xmm0", "", [RAX] = ADDRESS - 12), true, false);
	assert_access(EXPLAIN("movsd %%xmm0, 8(%%rax)", "", [RAX] = ADDRESS - 12), false, true);
	assert_access(EXPLAIN("movq $0, (%%rax,%%rcx,8)", "", [RAX] = ADDRESS - 16, [RCX] = 2),
		      false, true);
	assert_access(EXPLAIN("vmovdqu %%ymm0, (%%r9)", "", [9] = ADDRESS - 31), false, true);
	assert_access(EXPLAIN("addl $1, (%%rax)", "", [RAX] = ADDRESS), true, true);
	assert_access(EXPLAIN("xchgl %%ecx, (%%rax)", "", [RAX] = ADDRESS), false, true);
}

static void a_load_may_lose_its_address(void **state)
{
	(void)state;
	assert_access(EXPLAIN("movl 4(%%rax), %%eax", "", [RAX] = 7), true, false);
	assert_access(EXPLAIN("vgatherdpd %%ymm2, (%%rax,%%xmm1,8), %%ymm0", "", 0), true, false);
	assert_access(EXPLAIN("movl %%ecx, 4(%%rax)", "", [RAX] = 7), false, false);
}

static void string_instructions_are_judged_by_the_nearer_register(void **state)
{
	(void)state;
	assert_access(EXPLAIN("", "rep movsb", [RSI] = ADDRESS + 64, [RDI] = 9 * ADDRESS), true,
		      false);
	assert_access(EXPLAIN("rep movsb", "", [RSI] = 9 * ADDRESS, [RDI] = ADDRESS + 64), false,
		      true);
	assert_access(EXPLAIN("", "rep stosb", [RSI] = ADDRESS, [RDI] = ADDRESS + 64), false, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integer_widths),
		cmocka_unit_test(floating_point_widths),
		cmocka_unit_test(vector_widths),
		cmocka_unit_test(parts_of_vectors),
		cmocka_unit_test(masked_loads_are_narrow_and_masked_stores_wide),
		cmocka_unit_test(unknown_instruction_uses_no_value),
		cmocka_unit_test(updates_read_what_they_write),
		cmocka_unit_test(bit_fields_are_masked),
		cmocka_unit_test(past_reads_and_writes_are_told_apart),
		cmocka_unit_test(a_load_may_lose_its_address),
		cmocka_unit_test(string_instructions_are_judged_by_the_nearer_register),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
