/* The routines that allocate, free and pin memory. */
#include "src/runtime/abi/allocations.h"
#include "src/runtime/abi/routine.h"

static void *allocate(struct construct *routine, struct block_record request, int device)
{
	const bool has_place = construct_begin(routine, device) || routine_is_on_host(routine);
	void *block = NULL;

	if (request.size > PTRDIFF_MAX)
		routine_refuse(routine, "%td is a negative size", (ptrdiff_t)request.size);
	else if (request.size && has_place)
		block = (void *)allocation_new(routine, request);
	routine_end(routine);
	return block;
}

static void release(struct construct *routine, enum memory_kind kind, void *block, int device)
{
	if ((construct_begin(routine, device) || routine_is_on_host(routine)) && block)
		allocation_free(routine, (uintptr_t)block, kind);
	routine_end(routine);
}

#define DEFINE_ALLOCATOR(allocate_name, free_name, memory, is_extension) \
	EXPORT void *allocate_name(size_t size, int device) \
	{ \
		const struct block_record request = { \
			.size = size, .kind = (memory), .is_from_extension = (is_extension)}; \
\
		return allocate(&ROUTINE(omp_target_alloc), request, device); \
	} \
	EXPORT void free_name(void *block, int device) \
	{ \
		release(&ROUTINE(omp_target_free), memory, block, device); \
	}

DEFINE_ALLOCATOR(omp_target_alloc, omp_target_free, MEMORY_device, false)
DEFINE_ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, MEMORY_device, true)
DEFINE_ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, MEMORY_host, true)
DEFINE_ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, MEMORY_shared, true)

EXPORT void *llvm_omp_target_lock_mem(void *host, size_t size, int device)
{
	struct construct routine = ROUTINE(lock_memory);
	struct offtrace_error error = {0};

	if (construct_begin(&routine, device) && routine.device->plugin->lock_memory &&
	    !routine.device->plugin->lock_memory(routine.device->plugin_handle, host, size, &error))
		construct_fail(&routine, "pin memory", &error);
	return routine_end(&routine) ? NULL : host;
}

EXPORT void llvm_omp_target_unlock_mem(void *host, int device)
{
	struct construct routine = ROUTINE(unlock_memory);
	struct offtrace_error error = {0};

	if (construct_begin(&routine, device) && routine.device->plugin->unlock_memory &&
	    !routine.device->plugin->unlock_memory(routine.device->plugin_handle, host, &error) &&
	    !error.shut_down)
		construct_fail(&routine, "unpin memory", &error);
	routine_end(&routine);
}

/* Dynamic shared memory exists only inside a GPU's kernel. */
EXPORT void *llvm_omp_target_dynamic_shared_alloc(void)
{
	return NULL;
}

EXPORT void *llvm_omp_get_dynamic_shared(void)
	__attribute__((alias("llvm_omp_target_dynamic_shared_alloc")));
