#include "src/check/base/bytes.h"

#include <emmintrin.h>
#include <string.h>
#include <sys/random.h>
#include <x86intrin.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define VECTOR sizeof(__m128i)

static uint64_t secret;
static bool has_avx2;

void bytes_start(void)
{
	__builtin_cpu_init();
	has_avx2 = __builtin_cpu_supports("avx2");
	if (getrandom(&secret, sizeof(secret), GRND_NONBLOCK) != sizeof(secret))
		secret = __rdtsc() ^ (uintptr_t)&secret;
}

uint64_t bytes_hash(const void *bytes, size_t size)
{
	uint64_t hash = has_avx2 ? bytes_hash_avx2(bytes, size) : XXH3_64bits(bytes, size);

	return hash ? hash : 1;
}

uint64_t bytes_conceal_hash(uint64_t hash)
{
	return XXH3_64bits_withSeed(&hash, sizeof(hash), secret);
}

uint64_t bytes_random(void)
{
	static uint64_t calls;

	calls++;
	return XXH3_64bits(&calls, sizeof(calls));
}

static __m128i vector_at(const char *bytes)
{
	return _mm_loadu_si128((const __m128i *)(const void *)bytes);
}

void bytes_stream(void *to, const void *from, size_t size)
{
	size_t done = 0;

	if ((uintptr_t)to % VECTOR == 0)
		for (; done + VECTOR <= size; done += VECTOR)
			_mm_stream_si128((__m128i *)(void *)((char *)to + done),
					 vector_at((const char *)from + done));
	memcpy((char *)to + done, (const char *)from + done, size - done);
}

void bytes_fence(void)
{
	_mm_sfence();
}

uint64_t bytes_differing(const char *a, const char *b)
{
	uint64_t equal = 0;

	for (size_t at = 0; at < 64; at += VECTOR) {
		__m128i same = _mm_cmpeq_epi8(vector_at(a + at), vector_at(b + at));

		equal |= (uint64_t)_mm_movemask_epi8(same) << at;
	}
	return ~equal;
}
