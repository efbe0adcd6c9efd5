/* Memory that is unwritten, freed, too small, or the host's. */
#include <sys/mman.h>

#include "scenario.h"

/*
 * expect: error uninitialized-device-data sums "a kernel read"
 * on a GPU: unseen
 */
SCENARIO(unwritten_accumulator)
{
	int *sums = ints(N, 0);
#pragma omp target data map(to : sums [0:N]) if (fixed)
	{
#pragma omp target map(always, from : sums [0:N]) /* HERE */
		for (int i = 0; i < N; i++)
			sums[i] += 3;
	}
	return sums[7] == 3;
}

/*
 * expect: error uninitialized-device-data input "bytes 2000 to 3999"
 * on a GPU: unseen
 */
SCENARIO(unwritten_after_partial_update)
{
	int *input = ints(N, 1), sum = 0;
#pragma omp target data map(alloc : input [0:N]) /* HERE */
	{
#pragma omp target update to(input [0:fixed ? N : N / 2])
#pragma omp target map(tofrom : sum) /* HERE */
		for (int i = 0; i < N; i++)
			sum += input[i];
	}
	return sum == N;
}

/*
 * expect: error uninitialized-device-data input "a kernel read"
 * on a GPU: note uninitialized-device-data input "may have read"
 */
SCENARIO(unwritten_although_to)
{
	int *input = ints(N, 1), seen;
#pragma omp target data map(to : input [0:N]) if (fixed)
#pragma omp target data map(alloc : input [0:N])	  /* HERE */
#pragma omp target map(to : input [0:N]) map(from : seen) /* HERE */
	seen = input[3] / 2 + 1;
	return seen == 1;
}

/*
 * expect: error uninitialized-device-data scratch "bytes 1048568 to 1048575"
 * on a GPU: unseen
 */
SCENARIO(unwritten_end_of_scratch)
{
	int *scratch = ints(BIG, 0), sum = 0;
#pragma omp target data map(alloc : scratch [0:BIG]) /* HERE */
	{
#pragma omp target teams distribute parallel for
		for (int i = 0; i < (fixed ? BIG : BIG - 2); i++)
			scratch[i] = 1;
#pragma omp target map(tofrom : sum) /* HERE */
#pragma clang loop vectorize(disable)
		for (int i = 0; i < BIG; i++)
			sum += scratch[i];
	}
	return sum == BIG;
}

/* expect: error uninitialized-device-data output "bytes 3996 to 3999" */
SCENARIO(unwritten_last_element)
{
	int *output = ints(N, 1);
#pragma omp target map(from : output [0:N]) /* HERE */
	for (int i = 0; i < (fixed ? N : N - 1); i++)
		output[i] = 1;
	return output[N - 1] == 1;
}

/* expect: error uninitialized-device-data output "bytes 524288 to 1048575" */
SCENARIO(unwritten_half)
{
	int *output = ints(BIG, 1);
#pragma omp target teams distribute parallel for map(from : output [0:BIG]) /* HERE */
	for (int i = 0; i < (fixed ? BIG : BIG / 2); i++)
		output[i] = 1;
	return output[BIG - 1] == 1;
}

/* expect: note uninitialized-device-data output "bytes 72 to 79" */
SCENARIO(unwritten_last_of_a_few)
{
	_Alignas(16) double output[10] = {0};
#pragma omp target map(from : output) /* HERE */
	for (int i = 0; i < (fixed ? 10 : 9); i++)
		output[i] = 1;
	return output[9] == 1;
}

/* expect: error uninitialized-device-data pair.second "bytes 200 to 399" */
SCENARIO(unwritten_half_of_a_member)
{
	struct {
		int first[100], second[100];
	} pair = {0};
#pragma omp target map(to : pair.first) map(from : pair.second) /* HERE */
	for (int i = 0; i < (fixed ? 100 : 50); i++)
		pair.second[i] = pair.first[i];
	return !pair.second[99];
}

/* expect: note uninitialized-device-data found "1 B" */
SCENARIO(unwritten_flag)
{
	char found = 0;
#pragma omp target map(from : found) /* HERE */
	if (fixed)
		found = 0;
	return !found;
}

/* expect: error uninitialized-device-data weights "came back in result" */
SCENARIO(unwritten_moved_by_memcpy)
{
	double weights[N] = {1}, result[N];
	volatile size_t size = sizeof(result);
#pragma omp target data map(to : weights) if (fixed)
#pragma omp target map(alloc : weights) map(from : result) /* HERE */
	memcpy(result, weights, size);
	return result[0] == 1;
}

/* expect: error uninitialized-device-data block "a kernel read" */
SCENARIO(unwritten_allocated_block)
{
	int one = 1, seen;
	int *block = omp_target_alloc(sizeof(one), 0); /* HERE */
	if (fixed)
		omp_target_memcpy(block, &one, sizeof(one), 0, 0, 0, omp_get_initial_device());
#pragma omp target is_device_ptr(block) map(from : seen) /* HERE */
	seen = *block;
	omp_target_free(block, 0);
	return seen == 1;
}

/* expect: error freed-while-mapped array "reallocated" */
SCENARIO(freed_by_realloc)
{
	int *array = ints(N, 1);
#pragma omp target enter data map(to : array [100:200]) device(1) /* HERE */
#pragma omp target exit data map(release : array [100:200]) device(1) if (fixed)
	array = realloc(array, BIG); /* HERE */
	return array[0] == 1;
}

/* expect: error freed-while-mapped pages "freed" */
SCENARIO(freed_by_munmap)
{
	char *pages = mmap(NULL, BIG, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#pragma omp target enter data map(to : pages [0:BIG]) /* HERE */
#pragma omp target exit data map(delete : pages [0:BIG]) if (fixed)
	int failed = munmap(pages, BIG); /* HERE */
#pragma omp target
	;
#pragma omp target exit data map(delete : pages [0:BIG])
	return !failed;
}

/*
 * expect: error section-overrun input "read at least 4 bytes past"
 * on a GPU: unseen
 */
SCENARIO(overrun_by_reading_one_more)
{
	int *input = ints(N, 1), last = fixed ? N - 2 : N - 1, sum = 0;
#pragma omp target map(to : input [0:N - 1]) map(tofrom : sum) /* HERE */
#pragma clang loop vectorize(disable)
	for (int i = 0; i <= last; i++)
		sum += input[i];
	return sum == last + 1;
}

/*
 * expect: error section-overrun output "wrote at least 400,000 bytes before"
 * on a GPU: error section-overrun output "wrote at least 512 bytes before"
 */
SCENARIO(overrun_before_the_section)
{
	int *output = ints(BIG, 0), first = fixed ? 0 : 100000;
#pragma omp target parallel for map(tofrom : output [first:BIG - first]) /* HERE */
	for (int i = 0; i < BIG; i++)
		output[i] = 1;
	return output[0] == 1;
}

/*
 * expect: error section-overrun grid "wrote at least 786,432 bytes past"
 * on a GPU: error section-overrun grid "wrote at least 512 bytes past"
 */
SCENARIO(overrun_far_in_a_later_kernel)
{
	static int grid[BIG];
#pragma omp target data map(tofrom : grid [0:fixed ? BIG : BIG / 4]) /* HERE */
	{
#pragma omp target /* HERE */
		for (int i = 0; i < BIG; i++)
			grid[i] = 1;
	}
	return grid[BIG - 1] == 1;
}

/* expect: error section-overrun input "4 bytes past its heap block" */
SCENARIO(overrun_of_the_heap_block)
{
	int *input = ints(N, 1), seen;
#pragma omp target map(to : input [500:fixed ? 500 : 501]) map(from : seen) /* HERE */
	seen = input[500];
	return seen == 1;
}

/* expect: warning unmapped-pointer values "stack" */
SCENARIO(pointer_mapped_on_another_device)
{
	int array[8] = {0}, *values = array;
#pragma omp target data map(tofrom : array) device(fixed ? 1 : 0)
#pragma omp target device(1) /* HERE */
	values[0] = 1;
	return true;
}

/* expect: note unmapped-pointer v "bytes 8 to 15" */
SCENARIO(pointer_in_a_struct)
{
	struct {
		int size, *values;
	} v = {N, ints(N, 1)};
	int seen;
#pragma omp target data map(to : v, v.values [0:N]) if (fixed)
#pragma omp target map(to : v) map(from : seen) /* HERE */
	seen = v.values[3];
	return seen == 1;
}

/* expect: note unmapped-pointer address "by value" */
SCENARIO(pointer_said_to_be_the_devices)
{
	int *values = ints(N, 1), seen;
#pragma omp target data map(to : values [0:N])
	{
		int *address = fixed ? omp_get_mapped_ptr(values, 0) : values;
#pragma omp target is_device_ptr(address) map(from : seen) /* HERE */
		seen = address[3];
	}
	return seen == 1;
}

/* expect: note unmapped-pointer values "stack that it got by value" */
SCENARIO(pointer_made_firstprivate)
{
	int array[8] = {0}, *values = fixed ? omp_target_alloc(sizeof(array), 0) : array;
#pragma omp target firstprivate(values) /* HERE */
	values[0] = 1;
	if (fixed)
		omp_target_free(values, 0);
	return true;
}

/* expect: note unmapped-pointer v "bytes 8 to 15" */
SCENARIO(pointer_after_what_malloc_left)
{
	struct {
		void *leftover;
		int *values;
	} v = {dlsym(RTLD_DEFAULT, "_IO_2_1_stdout_"), ints(N, 1)};
	int seen;
#pragma omp target data map(to : v, v.values [0:N]) if (fixed)
#pragma omp target map(to : v) map(from : seen) /* HERE */
	seen = v.values[3];
	return seen == 1;
}
