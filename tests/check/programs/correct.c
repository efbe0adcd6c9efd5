/* Correct programs that resemble faulty ones. */
#include "scenario.h"

static void add_one(int *array, int count)
{
#pragma omp target teams distribute parallel for map(tofrom : array [0:count])
	for (int i = 0; i < count; i++)
		array[i]++;
}

SCENARIO(outer_exit_copies_back)
{
	int *array = ints(BIG, 0);
#pragma omp target data map(tofrom : array [0:BIG])
	for (int step = 0; step < 5; step++)
		add_one(array, BIG);
	return array[BIG - 1] == 5;
}

SCENARIO(update_copies_back)
{
	int *array = ints(N, 0);
#pragma omp target enter data map(to : array [0:N])
	add_one(array, N);
#pragma omp target update from(array [0:N])
#pragma omp target exit data map(delete : array [0:N])
	free(array);
	return true;
}

SCENARIO(scratch_between_routines)
{
	int *scratch = malloc(N * sizeof(*scratch)), sum = 0;
#pragma omp target data map(alloc : scratch [0:N])
	{
#pragma omp target map(from : scratch [0:N])
		for (int i = 0; i < N / 2; i++)
			scratch[i] = 2;
#pragma omp target map(to : scratch [0:N]) map(tofrom : sum)
		for (int i = 0; i < N / 2; i++)
			sum += scratch[i];
	}
	return sum == N;
}

SCENARIO(scratch_passed_to_a_routine_that_says_tofrom)
{
	int *scratch = malloc(N * sizeof(*scratch)), sum = 0;
#pragma omp target data map(alloc : scratch [0:N])
	{
#pragma omp target map(tofrom : scratch [0:N])
		for (int i = 0; i < N; i++)
			scratch[i] = 2;
#pragma omp target map(tofrom : scratch [0:N], sum)
		for (int i = 0; i < N; i++)
			sum += scratch[i];
	}
	return sum == 2 * N;
}

SCENARIO(scratch_of_bytes_and_text)
{
	unsigned char bytes[4 * N];
	char text[N];
	int sum = 0;
#pragma omp target map(alloc : bytes, text) map(tofrom : sum)
	{
		for (int i = 0; i < N; i++) {
			((volatile unsigned char *)bytes)[4 * i] = i;
			sum += ((volatile unsigned char *)bytes)[4 * i] == i % 256;
		}
		memset(text, 'x', sum / 10);
		text[sum / 10] = 0;
		sum += strlen(text);
	}
	return sum == N + N / 10;
}

SCENARIO(halo_exchange)
{
	enum {
		ROWS = 200,
		COLUMNS = 300
	};
	static double grid[ROWS][COLUMNS];
#pragma omp target data map(tofrom : grid)
	for (int step = 1; step <= 3; step++) {
#pragma omp target teams distribute parallel for map(tofrom : grid)
		for (int row = 0; row < ROWS; row++)
			for (int column = 1; column < COLUMNS - 1; column++)
				grid[row][column] += grid[row][0] + 1;
		for (int row = 0; row < ROWS; row++) {
			if (row % 2) {
#pragma omp target update from(grid[row] [1:1])
			}
			grid[row][0] = step;
#pragma omp target update to(grid[row] [0:1])
		}
	}
	return grid[ROWS - 1][5] == 6;
}

SCENARIO(device_does_the_second_half)
{
	enum {
		SPLIT = BIG / 2 + 77
	};
	int *array = ints(BIG, 0);
#pragma omp target data map(to : array [0:BIG])
	{
#pragma omp target map(tofrom : array [0:BIG])
		for (int i = SPLIT; i < BIG; i++)
			array[i] = 2;
		for (int i = 0; i < SPLIT; i++)
			array[i] = 1;
#pragma omp target update from(array [SPLIT:BIG - SPLIT])
	}
	return array[SPLIT - 1] == 1 && array[SPLIT] == 2;
}

SCENARIO(host_and_device_share_an_array)
{
	enum {
		SPLIT = BIG / 2 + 77
	};
	static int array[BIG];
#pragma omp target data map(to : array)
	{
		for (int step = 0; step < 3; step++) {
			for (int i = 0; i < SPLIT; i++)
				array[i]++;
#pragma omp target teams distribute parallel for
			for (int i = SPLIT; i < BIG; i++)
				array[i]++;
		}
#pragma omp target update from(array [SPLIT:BIG - SPLIT])
	}
	return array[SPLIT - 1] == 3 && array[SPLIT] == 3;
}

/* on a GPU: unseen */
SCENARIO(kernel_overwrites_what_the_host_changed)
{
	int *array = ints(BIG, 1);
#pragma omp target data map(tofrom : array [0:BIG])
	{
		memset(array, 0, BIG * sizeof(*array));
#pragma omp target map(tofrom : array [0:BIG])
		for (int i = 0; i < BIG; i++)
			array[i] = 7;
		add_one(array, BIG);
	}
	return array[BIG - 1] == 8;
}

SCENARIO(host_repeats_the_devices_work)
{
	int *array = ints(N, 0);
#pragma omp target data map(to : array [0:N])
	for (int step = 0; step < 3; step++) {
		add_one(array, N);
		for (int i = 0; i < N; i++)
			array[i]++;
	}
	return array[0] == 3;
}

struct padded {
	char kind;
	double value;
	long double precise;
	int last;
};

SCENARIO(struct_padding)
{
	struct padded *items = malloc(N * sizeof(*items)), copies[4], one;
	struct {
		_Alignas(64) double sum;
	} lines[8];
#pragma omp target map(from : items [0:N], copies, one, lines)
	{
		for (int i = 0; i < N; i++) {
			items[i].kind = items[i].last = 1;
			items[i].value = items[i].precise = i;
		}
		for (int i = 0; i < 4; i++)
			copies[i] = items[i];
		for (int i = 0; i < 8; i++)
			lines[i].sum = i;
		one = items[9];
	}
#pragma omp target map(tofrom : one, copies)
	one.value += copies[1].value;
	return one.value == 10 && lines[7].sum == 7;
}

SCENARIO(bit_fields)
{
	struct {
		unsigned low : 3, middle : 20, high : 9;
	} flags[16];
#pragma omp target map(from : flags)
	for (int i = 0; i < 16; i++) {
		flags[i].low = 1;
		flags[i].middle = i;
		flags[i].high = 2;
	}
	return flags[5].middle == 5;
}

struct vector {
	int size, *values;
};
#pragma omp declare mapper(deep : struct vector v) map(v, v.values [0:v.size])

SCENARIO(attached_pointers)
{
	struct vector rows[3] = {{N, ints(N, 1)}, {N, ints(N, 2)}, {N, ints(N, 3)}};
	int *first = rows[0].values;
#pragma omp target data map(mapper(deep), tofrom : rows [0:3])
	for (int step = 0; step < 2; step++) {
#pragma omp target map(mapper(deep), tofrom : rows [0:3])
		for (int row = 0; row < 3; row++)
			rows[row].values[row] += rows[row].size;
	}
	return rows[2].values[2] == 3 + 2 * N && rows[0].values == first;
}

SCENARIO(pointer_attached_by_hand)
{
	struct vector v = {N, NULL};
	int *values = ints(N, 1);
#pragma omp target data map(to : v) map(tofrom : values [0:N])
	{
#pragma omp target
		v.values = values;
#pragma omp target map(tofrom : v)
		v.values[1] = 2;
	}
	return values[1] == 2;
}

SCENARIO(device_pointers)
{
	int host = omp_get_initial_device(), *source = ints(N, 4), *target = ints(N, 0), seen;
	int *block = omp_target_alloc(N * sizeof(int), 0);
	int *other = omp_target_alloc(N * sizeof(int), 1);
	omp_target_memcpy(other, source, N * sizeof(int), 0, 0, 1, host);
	omp_target_memcpy(block, other, N * sizeof(int), 0, 0, 0, 1);
#pragma omp target data map(from : target [0:N]) use_device_ptr(target)
	{
		omp_target_memcpy(target, block, N * sizeof(int), 0, 0, 0, 0);
#pragma omp target is_device_ptr(target)
		target[1] += block[1];
	}
	omp_target_associate_ptr(source, block, N * sizeof(int), 0, 0);
#pragma omp target map(to : source [0:N]) map(from : seen)
	seen = source[2];
	omp_target_disassociate_ptr(source, 0);
	omp_target_free(block, 0);
	omp_target_free(other, 1);
	free(source);
	return target[1] == 8 && seen == 4;
}

/* on a GPU: unseen */
SCENARIO(library_writes_device_memory)
{
	int *array = ints(N, 1), *on_device = array;
#pragma omp target data map(from : array [0:N])
	{
#pragma omp target data use_device_ptr(on_device)
		memset(on_device, 0, N * sizeof(int));
		add_one(array, N);
	}
	return array[N - 1] == 1;
}

SCENARIO(pointers_without_data)
{
	int *nothing = NULL, *empty = ints(N, 0), *array = ints(N, 1), *end = array + N, none = 0;
	int sum = 0;
#pragma omp target map(to : empty [0:none], array [0:N]) map(tofrom : sum)
	sum = (nothing ? *nothing : 0) + (none ? empty[0] : 0) + (end != NULL) + array[0];
	return sum == 2;
}

/* The region gets the address of the task's record of reductions, and only passes it on. */
SCENARIO(region_in_a_task_reduction)
{
	int *array = ints(N, 1), sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
	{
#pragma omp target in_reduction(+ : sum) map(to : array [0:N])
		for (int i = 0; i < N; i++)
			sum += array[i];
	}
	return sum == N;
}

SCENARIO(nowait_pipeline)
{
	enum {
		PARTS = 8,
		PART = 1500
	};
	static int array[PARTS * PART];
#pragma omp target data map(to : array)
	{
		for (int i = 0; i < PARTS * PART; i++)
			array[i] = 1;
		for (int at = 0; at < PARTS * PART; at += PART) {
#pragma omp target update to(array [at:PART]) nowait depend(out : array[at])
#pragma omp target nowait depend(inout : array[at])
			for (int i = at; i < at + PART; i++)
				array[i]++;
#pragma omp target update from(array [at:PART]) nowait depend(in : array[at])
		}
#pragma omp taskwait
	}
	return array[0] == 2 && array[PARTS * PART - 1] == 2;
}

SCENARIO(threads_map_and_free)
{
	int wrong = 0;
#pragma omp parallel for num_threads(4) reduction(+ : wrong)
	for (int round = 0; round < 200; round++) {
		int count = 100 + 37 * round, *input = ints(count, round), *output = ints(count, 0);
#pragma omp target map(to : input [0:count]) map(from : output [0:count]) device(round % 2)
		for (int i = 0; i < count; i++)
			output[i] = input[i];
		wrong += output[count - 1] != round;
		free(input);
		free(output);
	}
	return !wrong;
}

SCENARIO(every_integer_is_data)
{
	int *array = malloc(8 * BIG * sizeof(*array)), first = 0x7ffc0000 - BIG;
#pragma omp target map(from : array [0:8 * BIG])
	for (int i = 0; i < 8 * BIG; i++)
		array[i] = (int)((unsigned)first + i);
	return array[0] == first;
}

SCENARIO(more_mappings_than_guards)
{
	enum {
		ROWS = 6000
	};
	int(*rows)[2] = calloc(ROWS, sizeof(*rows)), *last = rows[ROWS - 1];
	for (int row = 0; row < ROWS; row++) {
#pragma omp target enter data map(to : rows[row] [0:2])
	}
#pragma omp target
	last[1] = 3;
	for (int row = 0; row < ROWS; row++) {
#pragma omp target exit data map(from : rows[row] [0:2])
	}
	return last[1] == 3;
}
