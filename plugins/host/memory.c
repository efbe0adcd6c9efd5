/* A host device's memory comes from malloc. */
#include <stdlib.h>
#include <sys/mman.h>

#include "plugins/host/host.h"

#define ALIGNMENT 64
#define HUGE_PAGE ((size_t)2 << 20)
/* From this size on malloc maps fresh memory each time, whose page faults outweigh the copy. */
#define LARGE_BLOCK (16 * HUGE_PAGE)

bool host_allocate(struct offtrace_device *device, enum offtrace_memory_kind kind, size_t size,
		   void **block, struct offtrace_error *error)
{
	const size_t alignment = size >= LARGE_BLOCK ? HUGE_PAGE : ALIGNMENT;
	/* Aligned by hand: posix_memalign is several times slower, and fragments the heap. */
	char *start = size <= PTRDIFF_MAX - HUGE_PAGE ? malloc(size + alignment) : NULL;

	(void)device;
	(void)kind;
	if (!start) {
		error->out_of_memory = true;
		return host_fail(error, "out of memory: malloc refused %zu bytes", size);
	}

	void **aligned = (void **)(start + alignment - (uintptr_t)start % alignment);

	aligned[-1] = start;
	if (size >= LARGE_BLOCK)
		madvise(aligned, size, MADV_HUGEPAGE);
	*block = aligned;
	return true;
}

bool host_release(struct offtrace_device *device, enum offtrace_memory_kind kind, void *block,
		  struct offtrace_error *error)
{
	(void)device;
	(void)kind;
	if ((uintptr_t)block % ALIGNMENT)
		return host_fail(error, "%p did not come from this device's allocator", block);
	free(((void **)block)[-1]);
	return true;
}
