#include "src/check/preload/allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/check/preload/heap_index.h"
#include "src/check/preload/interpose.h"
#include "src/check/preload/tasks.h"

/* clang-format off */
#define NEXT_FUNCTIONS(X) \
	X(malloc) X(calloc) X(realloc) X(free) X(memalign) X(aligned_alloc) X(posix_memalign) \
	X(malloc_usable_size) X(munmap)
#define DECLARE_NEXT(name) __typeof__(name) *name;
#define FIND_NEXT(name) next.name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);

static struct { NEXT_FUNCTIONS(DECLARE_NEXT) } next;
/* clang-format on */

static bool is_seen;

/* The first call comes before there are threads. False for one that dlsym itself makes. */
static bool next_is_found(void)
{
	static volatile bool is_searching;

	if (next.munmap || is_searching)
		return !is_searching;
	is_searching = true;
	NEXT_FUNCTIONS(FIND_NEXT)
	is_searching = false;
	return true;
}

/* A shared sanitizer starts before the C library, allocates meanwhile, and knows no sizes yet. */
static bool has_libc_started(void)
{
	static atomic_bool has_started;

	if (!has_started && environ)
		has_started = true;
	return has_started;
}

static bool is_in_loader(const void *code)
{
	const uintptr_t base = getauxval(AT_BASE);
	const ElfW(Ehdr) *header = (const void *)base;

	for (size_t i = 0; header && i < header->e_phnum; i++) {
		const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(base + header->e_phoff) + i;

		if (segment->p_type == PT_LOAD &&
		    (uintptr_t)code - base - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

/* LeakSanitizer's public function, where the program has it. */
__attribute__((weak)) void lsan_ignore_object(const void *block) __asm__("__lsan_ignore_object");

#define BLOCK_BEGIN(memory, size) block_begin_from(memory, size, __builtin_return_address(0))

static void *block_begin_from(void *memory, size_t size, const void *caller)
{
	if (!memory || !has_libc_started())
		return memory;
	heap_index_add((struct heap_block){(uintptr_t)memory, size},
		       next.malloc_usable_size(memory));
	/* LeakSanitizer excuses what the loader allocates, but here it sees this library as the
	 * caller. */
	if (lsan_ignore_object && is_in_loader(caller))
		lsan_ignore_object(memory);
	return memory;
}

static void announce(struct heap_block block, enum heap_call call, const void *caller)
{
	int saved_errno = errno;

	if (listener)
		listener->release(block, call, caller);
	errno = saved_errno;
}

/* Returns the size that it had. */
static size_t block_end(void *memory, enum heap_call call, const void *caller)
{
	struct heap_block block = {.begin = (uintptr_t)memory};

	if (memory && has_libc_started() &&
	    heap_index_remove(&block, next.malloc_usable_size(memory)))
		announce(block, call, caller);
	return block.size;
}

EXPORT void *malloc(size_t size)
{
	return next_is_found() ? BLOCK_BEGIN(next.malloc(size), size) : NULL;
}

EXPORT void *calloc(size_t nmemb, size_t size)
{
	return next_is_found() ? BLOCK_BEGIN(next.calloc(nmemb, size), nmemb * size) : NULL;
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	return next_is_found() ? BLOCK_BEGIN(next.memalign(alignment, size), size) : NULL;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return next_is_found() ? BLOCK_BEGIN(next.aligned_alloc(alignment, size), size) : NULL;
}

EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int failure = next_is_found() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;

	if (!failure)
		BLOCK_BEGIN(*memptr, size);
	return failure;
}

EXPORT void *realloc(void *ptr, size_t size)
{
	if (!next_is_found())
		return NULL;

	size_t old_size = block_end(ptr, HEAP_REALLOC, __builtin_return_address(0));
	const struct heap_block old = {(uintptr_t)ptr, old_size};
	void *memory = next.realloc(ptr, size);

	if (!memory && size)
		BLOCK_BEGIN(ptr, old_size);
	else if (memory != ptr)
		tasks_keep_freed(old, __builtin_return_address(0), NULL);
	return BLOCK_BEGIN(memory, size);
}

EXPORT void free(void *ptr)
{
	if (!next_is_found())
		return;

	const struct heap_block block = {(uintptr_t)ptr,
					 block_end(ptr, HEAP_FREE, __builtin_return_address(0))};

	if (!tasks_keep_freed(block, __builtin_return_address(0), next.free))
		next.free(ptr);
}

EXPORT int munmap(void *addr, size_t len)
{
	if (!next_is_found())
		return -1;
	announce((struct heap_block){(uintptr_t)addr, len}, HEAP_MUNMAP,
		 __builtin_return_address(0));
	tasks_keep_freed((struct heap_block){(uintptr_t)addr, len}, __builtin_return_address(0),
			 NULL);
	return next.munmap(addr, len);
}

/* The sanitizers' public functions, where the program has them. */
__attribute__((weak)) size_t
sanitizer_size(const void *block) __asm__("__sanitizer_get_allocated_size");
__attribute__((weak)) int sanitizer_owns(const void *block) __asm__("__sanitizer_get_ownership");
__attribute__((weak)) int sanitizer_add_hooks(
	void (*on_malloc)(const void *, size_t),
	void (*on_free)(const void *)) __asm__("__sanitizer_install_malloc_and_free_hooks");

/* A sanitizer leaves at least this much after each block. */
#define SANITIZER_GAP 16

static void on_sanitizer_malloc(const void *memory, size_t size)
{
	heap_index_add((struct heap_block){(uintptr_t)memory, size}, size + SANITIZER_GAP);
}

static void on_sanitizer_free(const void *memory)
{
	struct heap_block block = {.begin = (uintptr_t)memory};

	if (sanitizer_owns(memory) &&
	    heap_index_remove(&block, sanitizer_size(memory) + SANITIZER_GAP))
		announce(block, HEAP_FREE, __builtin_return_address(0));
	tasks_keep_freed(block, __builtin_return_address(0), NULL);
}

/* Through a pointer, so that the compiler cannot call this file's own. */
static void (*volatile free_by_first)(void *memory) = free;

/* A sanitizer that comes first never calls these functions, but it has hooks. */
__attribute__((constructor)) static void find_allocator(void)
{
	char *sample = realpath("/", NULL);
	struct heap_block block;

	is_seen = heap_index_find((uintptr_t)sample, &block);
	free_by_first(sample);
	if (!is_seen && sanitizer_add_hooks)
		is_seen = sanitizer_add_hooks(on_sanitizer_malloc, on_sanitizer_free);
}

bool allocator_is_seen(void)
{
	return is_seen;
}
