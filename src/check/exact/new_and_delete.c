/*
 * Valgrind replaces the C++ library's operators with its own, which never call malloc. These do, so
 * that libofftrace-heap.so still sees each block. They are part of libofftrace-exact.so.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

/* When there is no memory, the library's own operator deals with that. */
#define NEW(symbol, allocation) \
	EXPORT void *operator##symbol(size_t size, size_t alignment) __asm__(#symbol); \
	void *operator##symbol(size_t size, size_t alignment) \
	{ \
		return (allocation) \
			       ?: ((__typeof__(operator##symbol) *)dlsym(RTLD_NEXT, #symbol))( \
					  size, alignment); \
	}

#define DELETE(symbol) \
	EXPORT void operator##symbol(void *memory) __asm__(#symbol); \
	void operator##symbol(void *memory) \
	{ \
		free(memory); \
	}

NEW(_Znwm, malloc(size))
NEW(_Znam, malloc(size))
NEW(_ZnwmSt11align_val_t, memalign(alignment, size))
NEW(_ZnamSt11align_val_t, memalign(alignment, size))
DELETE(_ZdlPv)
DELETE(_ZdaPv)
DELETE(_ZdlPvm)
DELETE(_ZdaPvm)
DELETE(_ZdlPvSt11align_val_t)
DELETE(_ZdaPvSt11align_val_t)
DELETE(_ZdlPvmSt11align_val_t)
DELETE(_ZdaPvmSt11align_val_t)
