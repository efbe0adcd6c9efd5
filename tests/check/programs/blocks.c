/* Device memory that the program handles itself. */
#include "scenario.h"

#define HOST omp_get_initial_device()
#define BYTES (N * sizeof(int))

static int *filled_block(int device, int value)
{
	int *block = omp_target_alloc(BYTES, device);

#pragma omp target device(device) is_device_ptr(block)
	for (int i = 0; i < N; i++)
		block[i] = value;
	return block;
}

/* expect: error device-use-after-free block "after it was freed" */
SCENARIO(kernel_uses_a_freed_block)
{
	int *block = filled_block(0, 3), seen = 0; /* HERE */

	if (!fixed)
		omp_target_free(block, 0);		 /* HERE */
#pragma omp target is_device_ptr(block) map(from : seen) /* HERE */
	seen = block[5];				 /* HERE */
	if (fixed)
		omp_target_free(block, 0);
	return seen == 3;
}

/* expect: error device-use-after-free values "its mapping had ended" */
SCENARIO(kernel_uses_the_address_of_an_ended_mapping)
{
	int *values = ints(N, 3), seen = 0;

#pragma omp target enter data map(to : values [0:N]) /* HERE */
	int *address = omp_get_mapped_ptr(values, 0);

#pragma omp target exit data map(release : values [0:N]) if (!fixed) /* HERE */
#pragma omp target is_device_ptr(address) map(from : seen)	     /* HERE */
	seen = address[5];
#pragma omp target exit data map(release : values [0:N])
	return seen == 3;
}

/* expect: error device-use-after-free - "omp_target_memcpy was to read" */
SCENARIO(copy_from_a_freed_block_fails)
{
	int *block = filled_block(0, 3), seen = 0;

	if (!fixed)
		omp_target_free(block, 0);						 /* HERE */
	const int status = omp_target_memcpy(&seen, block, sizeof(seen), 0, 0, HOST, 0); /* HERE */

	if (fixed)
		omp_target_free(block, 0);
	return !status && seen == 3;
}

/* expect: error invalid-device-free - "bytes into" */
SCENARIO(free_of_an_inner_address)
{
	int *block = filled_block(0, 3); /* HERE */

	omp_target_free(block + (fixed ? 0 : 16), 0); /* HERE */
	return true;
}

/* expect: error invalid-device-free - "did not come from" */
SCENARIO(free_of_host_memory)
{
	omp_target_free(fixed ? filled_block(0, 3) : ints(N, 3), 0); /* HERE */
	return true;
}

/* expect: error invalid-device-free values "only the runtime may free" */
SCENARIO(free_of_a_mappings_storage)
{
	int *values = ints(N, 3);

#pragma omp target enter data map(to : values [0:N]) /* HERE */
	if (!fixed)
		omp_target_free(omp_get_mapped_ptr(values, 0), 0); /* HERE */
#pragma omp target exit data map(from : values [0:N])
	return values[9] == 3;
}

/* expect: error wrong-device - "as memory of the host" */
SCENARIO(copy_with_swapped_device_numbers)
{
	int *block = filled_block(1, 3), *values = ints(N, 0); /* HERE */
	const int to = fixed ? HOST : 1, from = fixed ? 1 : HOST;
	const int status = omp_target_memcpy(values, block, BYTES, 0, 0, to, from); /* HERE */

	omp_target_free(block, 1);
	return !status && values[9] == 3;
}

/* expect: error wrong-device block "which is on device 1" */
SCENARIO(kernel_uses_another_devices_block)
{
	int *block = filled_block(1, 3), seen = 0; /* HERE */

#pragma omp target device(fixed ? 1 : 0) is_device_ptr(block) map(from : seen) /* HERE */
	seen = block[5];
	omp_target_free(block, 1);
	return seen == 3;
}

/* expect: error section-overrun - "past a block" */
SCENARIO(rectangle_goes_past_its_block)
{
	const size_t volume[] = {10, 100}, origin[] = {0, 0}, offsets[] = {!fixed, 0};
	int *block = filled_block(0, 3), *values = ints(N, 0); /* HERE */
	const int status = omp_target_memcpy_rect(	       /* HERE */
						  block, values, sizeof(int), 2, volume, offsets,
						  origin, volume, volume, 0, HOST);

	omp_target_free(block, 0);
	return !status;
}

/* expect: error device-pointer-on-host values "host code touched" */
SCENARIO(host_reads_through_use_device_ptr)
{
	int *values = ints(N, 3), seen = 0;

#pragma omp target data map(to : values [0:N]) use_device_ptr(values)
	{
		if (!fixed)
			seen = *(volatile int *)values; /* HERE */
#pragma omp target is_device_ptr(values) map(from : seen)
		seen = values[0];
	}
	return seen == 3;
}

/* expect: warning device-memory-leak - "3 blocks" */
SCENARIO(blocks_leak)
{
	for (int step = 0; step < 3; step++) {
		int *block = filled_block(0, step); /* HERE */

		if (fixed)
			omp_target_free(block, 0);
	}
	exit(0);
}

/* quiet: invalid-device-free */
SCENARIO(addresses_are_used_again)
{
	bool is_right = fixed;

	for (int step = 0; step < 300; step++) {
		int *block = filled_block(step % 2, step), seen = -1;

		omp_target_memcpy(&seen, block, sizeof(seen), 0, BYTES - sizeof(seen), HOST,
				  step % 2);
		omp_target_free(block, step % 2);
		omp_target_free(omp_target_alloc(BYTES, HOST), HOST);
		is_right &= seen == step;
	}
	omp_target_free(NULL, 0);
	return is_right;
}
