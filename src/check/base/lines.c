#include "src/check/base/lines.h"

#include <emmintrin.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

/* Valgrind calls these outside its emulation, where there is no C library and no thread pointer. */
#define NATIVE __attribute__((no_stack_protector, no_sanitize("address", "undefined", "thread")))

struct comparison {
	const char *a, *b;
	size_t size;
};

static NATIVE long compare_natively(long thread, struct lines *lines, const struct comparison *what)
{
	uint64_t any = 0;

	(void)thread;
	FOR_EACH_LINE_WORD(line) {
		const size_t begin = line * MARKS_PER_WORD;
		const bool is_whole = begin + MARKS_PER_WORD <= what->size;
		uint64_t word = 0;

		for (size_t at = 0; is_whole && at < MARKS_PER_WORD; at += sizeof(__m128i)) {
			const __m128i a = _mm_loadu_si128((const void *)(what->a + begin + at));
			const __m128i b = _mm_loadu_si128((const void *)(what->b + begin + at));

			word |= (uint64_t)(uint16_t)~_mm_movemask_epi8(_mm_cmpeq_epi8(a, b)) << at;
		}
		for (size_t at = begin; !is_whole && at < what->size; at++)
			word |= (uint64_t)(what->a[at] != what->b[at]) << (at - begin);
		lines->words[line] = word;
		any |= word;
	}
	return any != 0;
}

/* Memcheck does not see the native stores, so the results go where it has seen others. */
static struct lines native_result;

bool lines_differing(struct lines *lines, const char *a, const char *b, size_t size)
{
	const struct comparison what = {a, b, size};
	const bool differs = VALGRIND_NON_SIMD_CALL2(compare_natively, &native_result, &what);

	if (lines)
		*lines = native_result;
	return differs;
}

struct pieces {
	const char *bytes, *copies;
	size_t stride, count;
};

static NATIVE size_t count_natively(long thread, const struct pieces *pieces)
{
	(void)thread;
	for (size_t index = 0; index < pieces->count; index++) {
		const __m128i *a = (const void *)(pieces->bytes + index * LINES_SIZE);
		const __m128i *b = *(const void *const *)(const void *)(pieces->copies +
									index * pieces->stride);
		__m128i differing = {0};

		for (size_t at = 0; b && at < LINES_SIZE / sizeof(*a); at += 2)
			differing |= (_mm_loadu_si128(a + at) ^ _mm_loadu_si128(b + at)) |
				     (_mm_loadu_si128(a + at + 1) ^ _mm_loadu_si128(b + at + 1));
		if (!b || differing[0] || differing[1])
			return index;
	}
	return pieces->count;
}

size_t lines_count_equal(const char *bytes, char *const *copies, size_t stride, size_t count)
{
	const struct pieces pieces = {bytes, (const char *)copies, stride, count};

	return count ? VALGRIND_NON_SIMD_CALL1(count_natively, &pieces) : 0;
}

static NATIVE uintptr_t find_natively(long thread, const struct range *addresses,
				      const struct range *values)
{
	const uintptr_t lowest = values->begin, count = values->end - values->begin;

	(void)thread;
	for (uintptr_t at = addresses->begin; at + sizeof(at) <= addresses->end; at += sizeof(at))
		if (*(const uintptr_t *)at - lowest < count)
			return at;
	return addresses->end;
}

uintptr_t lines_find_word(struct range addresses, struct range values)
{
	addresses.begin = round_up(addresses.begin, sizeof(uintptr_t));
	return VALGRIND_NON_SIMD_CALL2(find_natively, &addresses, &values);
}

bool lines_of_marks(struct lines *lines, const struct marks *marks, size_t offset)
{
	FOR_EACH_LINE_WORD(line) {
		const size_t at = offset + line * MARKS_PER_WORD;

		lines->words[line] = at < marks->size ? marks_word(marks, at) : 0;
	}
	return lines_any(lines);
}

static NATIVE long read_natively(long thread, long process, const struct iovec *target_and_source)
{
	register const struct iovec *source __asm__("r10") = target_and_source + 1;
	register long sources __asm__("r8") = 1;
	register long flags __asm__("r9") = 0;
	long result = SYS_process_vm_readv;

	(void)thread;
	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(process), "S"(target_and_source), "d"(1L), "r"(source), "r"(sources),
			   "r"(flags)
			 : "rcx", "r11", "memory");
	return result;
}

bool lines_read(char *to, uintptr_t from, size_t size)
{
	const struct iovec parts[] = {{to, size}, {(void *)from, size}};

	return VALGRIND_NON_SIMD_CALL2(read_natively, getpid(), parts) == size;
}

bool lines_any(const struct lines *lines)
{
	uint64_t any = 0;

	FOR_EACH_LINE_WORD(line)
		any |= lines->words[line];
	return any != 0;
}

size_t lines_first(const struct lines *lines)
{
	size_t line = 0;

	while (!lines->words[line])
		line++;
	return line * MARKS_PER_WORD + __builtin_ctzll(lines->words[line]);
}
