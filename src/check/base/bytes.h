/* The loops over the user's bytes: hashing, copying and comparing. */
#ifndef OFFTRACE_CHECK_BYTES_H
#define OFFTRACE_CHECK_BYTES_H

#include "src/check/base/runtime_calls.h"

/* Never 0. */
uint64_t bytes_hash(const void *bytes, size_t size);

/* What a trace may hold of a hash: mixed with a secret of this process. */
uint64_t bytes_conceal_hash(uint64_t hash);

/* A copy that bypasses the cache, for one too large to stay there. End with bytes_fence. */
void bytes_stream(void *to, const void *from, size_t size);
void bytes_fence(void);

/* One bit for each of 64 bytes, set where the two differ. */
uint64_t bytes_differing(const char *a, const char *b);

/* The same sequence in every run, so that a finding comes again. Under the layers' lock. */
uint64_t bytes_random(void);

/* Chooses the secret. */
void bytes_start(void);

/* xxHash's function, built for processors with AVX2. */
uint64_t bytes_hash_avx2(const void *bytes, size_t size);

#endif
