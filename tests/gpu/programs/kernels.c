/* What kernels compute and see. */
#include <stdio.h>

#include "checks.h"

void check_geometry(void)
{
	int teams = 0;
	int threads = 0;

#pragma omp target teams distribute parallel for map(from : teams, threads)
	for (int i = 0; i < 1000000; i++)
		if (i == 0) {
			teams = omp_get_num_teams();
			threads = omp_get_num_threads();
		}
	EXPECT(teams == 3200 && threads == 128);

#pragma omp target teams distribute parallel for num_teams(7) thread_limit(256) \
	map(from \
	    : teams, threads)
	for (int i = 0; i < 1000000; i++)
		if (i == 0) {
			teams = omp_get_num_teams();
			threads = omp_get_num_threads();
		}
	EXPECT(teams == 7 && threads == 256);
}

static void reduce_scalars(long count)
{
	long sum = 0;
	double largest = -1;

#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(max : largest)
	for (long i = 0; i < count; i++) {
		sum += i;
		largest = largest > i ? largest : i;
	}
	EXPECT(sum == count * (count - 1) / 2 && largest == count - 1);
}

static void reduce_array(void)
{
	int bins[16] = {0};

#pragma omp target teams distribute parallel for reduction(+ : bins)
	for (int i = 0; i < 160000; i++)
		bins[i % 16]++;
	for (int i = 0; i < 16; i++)
		EXPECT(bins[i] == 10000);
}

/* The counts give fewer teams than the reduction buffer has slots, and more. */
void check_reductions(void)
{
	for (long count = 1; count <= 100000000; count *= 10) {
		reduce_scalars(count);
		reduce_array();
	}
}

void check_printf(void)
{
	for (int round = 1; round <= 2; round++) {
#pragma omp target
		printf("the device says %d %.1f %s\n", round, 2.5, "text");
		printf("the host says %d\n", round);
	}
}

/* Each of these is beyond what the driver allows by default. */
enum {
	SHARED_BYTES = 60 * 1024,
	HEAP_BYTES = 64 << 20,
	RECURSION_DEPTH = 200
};

#pragma omp declare target
__attribute__((noinline)) static int recurse(int depth)
{
	volatile char frame[128];

	frame[depth % sizeof(frame)] = 1;
	return depth ? recurse(depth - 1) + frame[depth % sizeof(frame)] : 0;
}
#pragma omp end declare target

/* The script sets LIBOMPTARGET_SHARED_MEMORY_SIZE, _HEAP_SIZE and _STACK_SIZE for this one. */
void check_settings(void)
{
	bool has_shared = false;
	bool has_heap = false;
	int depth = RECURSION_DEPTH;

#pragma omp target map(has_shared, has_heap, depth)
	{
		volatile char *shared = llvm_omp_target_dynamic_shared_alloc();
		volatile char *heap = malloc(HEAP_BYTES);

		shared[SHARED_BYTES - 1] = 7;
		has_shared = shared[SHARED_BYTES - 1] == 7;
		has_heap = heap && (heap[HEAP_BYTES - 1] = 1);
		free((void *)heap);
		depth = recurse(depth);
	}
	EXPECT(has_shared);
	EXPECT(has_heap);
	EXPECT(depth == RECURSION_DEPTH);
}
