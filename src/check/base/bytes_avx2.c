/* xxHash picks its instructions as it is compiled, and with AVX2 it is twice as fast. */
#ifndef __clang__
#pragma GCC target("avx2")
#endif

#include "src/check/base/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t bytes_hash_avx2(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}
