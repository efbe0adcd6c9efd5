/* The allocators and the copy routines. */
#include <stdint.h>
#include <string.h>

#include "checks.h"

static void expect_kernels_reach(int *block)
{
	EXPECT(block);
	block[0] = 41;
#pragma omp target is_device_ptr(block)
	block[1] = block[0] + 1;
	EXPECT(block[1] == 42);
}

void check_allocators(void)
{
	int device = omp_get_default_device();
	int *pinned = llvm_omp_target_alloc_host(4096, device);
	int *managed = llvm_omp_target_alloc_shared(4096, device);
	int *locked = aligned_alloc(4096, 4096);

	expect_kernels_reach(pinned);
	expect_kernels_reach(managed);
	expect_kernels_reach(llvm_omp_target_lock_mem(locked, 4096, device));
	llvm_omp_target_free_host(pinned, device);
	llvm_omp_target_free_shared(managed, device);
	llvm_omp_target_unlock_mem(locked, device);
	free(locked);
}

/* From the host to one device, on to another or the same, and back. */
static void copy_around(size_t size, int first, int second)
{
	int host = omp_get_initial_device();
	unsigned char *sent = malloc(size);
	unsigned char *received = calloc(1, size);
	void *on_first = omp_target_alloc(size, first);
	void *on_second = omp_target_alloc(size, second);

	for (size_t i = 0; i < size; i++)
		sent[i] = 1 + (i + size) % 251;
	EXPECT(omp_target_memcpy(on_first, sent, size, 0, 0, first, host) == 0);
	EXPECT(omp_target_memcpy(on_second, on_first, size, 0, 0, second, first) == 0);
	EXPECT(omp_target_memcpy(received, on_second, size, 0, 0, host, second) == 0);
	EXPECT(memcmp(sent, received, size) == 0);
	omp_target_free(on_first, first);
	omp_target_free(on_second, second);
	free(sent);
	free(received);
}

void check_copies(void)
{
	for (int other = 0; other < omp_get_num_devices(); other++)
		for (size_t size = 1; size < 100000000; size = 3 * size + 1)
			copy_around(size, omp_get_default_device(), other);
}

void check_out_of_memory(void)
{
	int device = omp_get_default_device();

	EXPECT(omp_target_alloc((size_t)1 << 44, device) == NULL);
	copy_around(1000, device, device);
}
