/* Updates that are missing from data that stays on the device. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "scenario.h"

#pragma omp declare target
int factor = 1;
int counts[4];

static int scaled(int value)
{
	return factor * value;
}
#pragma omp end declare target

/* expect: warning stale-device-data boundary "had changed and not sent" */
SCENARIO(not_sent_to_a_pointer_argument)
{
	int *boundary = ints(N, 0), seen;
#pragma omp target data map(to : boundary [0:N]) /* HERE */
	for (int step = 1; step <= 3; step++) {
		memset(boundary, step, N * sizeof(*boundary));
#pragma omp target update to(boundary [0:N]) if (fixed)
#pragma omp target map(from : seen) /* HERE */
		seen = boundary[7];
	}
	return seen == boundary[7];
}

/*
 * expect: warning stale-device-data grid.cells "a kernel read"
 * on a GPU: note stale-device-data grid.cells "may have used"
 */
SCENARIO(not_sent_to_an_attached_member)
{
	struct {
		int size, *cells;
	} grid = {N, ints(N, 1)}, *pointer = &grid;
	int seen;
#pragma omp target data map(to : grid, grid.cells [0:N]) /* HERE */
	{
		grid.cells[500] = 2;
#pragma omp target update to(grid.cells [0:N]) if (fixed)
#pragma omp target map(from : seen) /* HERE */
		seen = pointer->cells[500];
	}
	return seen == 2;
}

/*
 * expect: warning stale-device-data factor "a kernel read"
 * on a GPU: note stale-device-data factor "may have used"
 */
SCENARIO(not_sent_to_a_global)
{
	int seen;
	factor = 3;
#pragma omp target update to(factor) if (fixed)
#pragma omp target map(from : seen) /* HERE */
	seen = scaled(2);
	return seen == 6;
}

/*
 * expect: warning stale-device-data field "bytes 3996 to 3999"
 * on a GPU: note stale-device-data field "may have used"
 */
SCENARIO(not_sent_once_in_a_hundred_steps)
{
	int *field = ints(N, 0), sum = 0;
#pragma omp target data map(to : field [0:N]) /* HERE */
	for (int step = 0; step < 100; step++) {
		if (step == 57) {
			field[N - 1] = -1;
#pragma omp target update to(field [N - 1:1]) if (fixed)
		}
#pragma omp target map(tofrom : sum) /* HERE */
		sum += field[N - 1];
	}
	return sum == -43;
}

/* expect: warning stale-device-data input "had changed and not sent" */
SCENARIO(not_sent_to_a_nowait_region)
{
	int *input = ints(N, 1), seen[1];
#pragma omp target data map(to : input [0:N]) map(from : seen) /* HERE */
	{
#pragma omp target nowait depend(inout : seen)
		seen[0] = input[0];
#pragma omp taskwait
		memset(input, 0, N * sizeof(*input));
#pragma omp target update to(input [0:N]) nowait depend(inout : seen) if (fixed)
#pragma omp target nowait depend(inout : seen) /* HERE */
		seen[0] = input[5];
#pragma omp taskwait
	}
	return seen[0] == 0;
}

static void fill(int *array, int count, int value)
{
#pragma omp target
	for (int i = 0; i < count; i++)
		array[i] = value;
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_until_the_end)
{
	int *field = ints(N, 0), sum = 0;
#pragma omp target data map(tofrom : field [0:N]) /* HERE */
	for (int step = 1; step <= 3; step++) {
#pragma omp target /* HERE */
		for (int i = 0; i < N; i++)
			field[i]++;
#pragma omp target update from(field [0:N]) if (fixed)
		for (int i = 0; i < N; i++)
			sum += field[i]; /* HERE */
	}
	return sum == 6 * N;
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_for_memcpy)
{
	int *field = ints(BIG, 0), *copy = ints(BIG, 0);
	volatile size_t size = BIG * sizeof(*field);
#pragma omp target data map(tofrom : field [0:BIG]) /* HERE */
	{
		fill(field, BIG, 4);
#pragma omp target update from(field [0:BIG]) if (fixed)
		memcpy(copy, field, size); /* HERE */
	}
	return copy[9] == 4;
}

/* expect: warning stale-host-data text "the host read" */
SCENARIO(not_fetched_for_printf)
{
	char text[N] = {0}, printed[N + 2];
	memset(text, 'a', N - 1);
#pragma omp target data map(tofrom : text) /* HERE */
	{
#pragma omp target
		memset(text, 'b', N - 1);
#pragma omp target update from(text) if (fixed)
		snprintf(printed, sizeof(printed), "<%s>", text); /* HERE */
	}
	return printed[1] == 'b';
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_for_a_system_call)
{
	int *field = ints(N, 0), ends[2], sent = 0;
#pragma omp target data map(tofrom : field [0:N]) /* HERE */
	{
		fill(field, N, 4);
#pragma omp target update from(field [0:N]) if (fixed)
		if (pipe(ends) || write(ends[1], field, N * sizeof(*field)) < 0) /* HERE */
			abort();
	}
	return read(ends[0], &sent, sizeof(sent)) > 0 && sent == 4;
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_for_other_threads)
{
	int *field = ints(N, 0), sum = 0;
#pragma omp target data map(tofrom : field [0:N]) /* HERE */
	for (int step = 1; step <= 2; step++) {
		fill(field, N, step);
#pragma omp target update from(field [0:N]) if (fixed)
#pragma omp parallel num_threads(2) reduction(+ : sum)
		for (int i = 0; i < N && omp_get_thread_num(); i++)
			sum += field[i]; /* HERE */
	}
	return sum == 3 * N;
}

/* expect: warning stale-host-data counts "the host read" */
SCENARIO(not_fetched_from_a_global)
{
#pragma omp target /* HERE */
	counts[2] = 5;
#pragma omp target update from(counts) if (fixed)
	return counts[2] == 5; /* HERE */
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_before_the_mapping_ends)
{
	int *field = ints(N, 0);
#pragma omp target enter data map(to : field [0:N]) /* HERE */
	fill(field, N, 4);
#pragma omp target update from(field [0:N]) if (fixed)
#pragma omp target exit data map(delete : field [0:N])
	return field[0] == 4; /* HERE */
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_from_one_of_ten)
{
	int *fields[10], sum = 0;
	for (int k = 0; k < 10; k++) {
		int *field = fields[k] = ints(N, 0);
#pragma omp target enter data map(to : field [0:N]) /* HERE */
	}
	for (int step = 1; step <= 30; step++) {
		for (int k = 0; k < 10; k++)
			fill(fields[k], N, step);
		int *fourth = fields[3];
#pragma omp target update from(fourth [0:N]) if (fixed)
		for (int i = 0; i < N; i++)
			sum += fourth[i]; /* HERE */
	}
	for (int k = 0; k < 10; k++) {
		int *field = fields[k];
#pragma omp target exit data map(from : field [0:N])
	}
	return sum == 465 * N;
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_in_a_thread_that_blocks_signals)
{
	int *field = ints(N, 0), seen;
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
#pragma omp target data map(tofrom : field [0:N]) /* HERE */
	{
		fill(field, N, 4);
#pragma omp target update from(field [0:N]) if (fixed)
		seen = *(volatile int *)field; /* HERE */
	}
	return seen == 4;
}

static void *zero(void *array)
{
	for (int i = 0; i < N; i++)
		((volatile int *)array)[i] = 0;
	return NULL;
}

/* Each way gives the host's bytes the very values that they had. */
SCENARIO(host_overwrites_what_is_stale)
{
	int *field = ints(BIG, 0), *zeros = ints(BIG, 0), file = open("/dev/zero", O_RDONLY);
	FILE *stream = fdopen(file, "r");
	volatile size_t size = N * sizeof(*field);
	long sum = 0;
	pthread_t thread;
#pragma omp target data map(to : field [0:BIG])
	for (int way = 0; way < 8; way++) {
		const int count = way == 2 || way == 4 ? BIG : N;

		fill(field, count, way + 1);
		if (way == 0)
			zero(field);
		else if (way <= 2)
			memset(field, 0, size / N * count);
		else if (way <= 4)
			memcpy(field, zeros, size / N * count);
		else if (way == 5)
			sum += read(file, field, size) < 0;
		else if (way == 6)
			sum += fread(field, size, 1, stream) != 1;
		else if (!pthread_create(&thread, NULL, zero, field))
			pthread_join(thread, NULL);
		for (int i = 0; i < BIG; i++)
			sum += field[i];
	}
	return !sum;
}

SCENARIO(host_reads_what_no_kernel_changed)
{
	struct {
		char name[8];
		int values[N];
	} named = {.name = "short"};
	int *values = named.values + 2;
	char printed[16];
#pragma omp target data map(tofrom : named)
	{
		fill(values, N / 2, 3);
		snprintf(printed, sizeof(printed), "<%s>", named.name);
		for (int i = N / 2 + 2; i < N; i++)
			named.values[0] += named.values[i];
#pragma omp target update to(named.values [0:1])
	}
	return printed[1] == 's' && !named.values[0];
}

SCENARIO(update_resets_the_device)
{
	int *field = ints(N, 1), sum = 0;
#pragma omp target data map(to : field [0:N])
	for (int step = 0; step < 3; step++) {
#pragma omp target map(tofrom : sum)
		for (int i = 0; i < N; i++)
			sum += ++field[i];
#pragma omp target update to(field [0:N])
	}
	return sum == 6 * N && field[0] == 1;
}

/* The host writes out one step and prepares the next input while the device works. */
SCENARIO(host_overlaps_a_nowait_region)
{
	int *input = ints(N, 0), *output = ints(N, 0), sum = 0;
#pragma omp target data map(to : input [0:N], output [0:N])
	for (int step = 1; step <= 4; step++) {
#pragma omp target nowait
		for (int i = 0; i < N; i++)
			output[i] = input[i] + 1;
		for (int i = 0; i < N; i++)
			input[i] = step;
		usleep(10000);
		for (int i = 0; i < N; i++)
			sum += output[i];
#pragma omp taskwait
#pragma omp target update to(input [0:N])
#pragma omp target update from(output [0:N])
	}
	return sum == 6 * N;
}

/* The device has zeros already, so that no value shows the overwrite. */
SCENARIO(threads_of_a_kernel_overwrite_what_is_stale)
{
	int *scratch = ints(N, 0), sum = 0;
#pragma omp target data map(to : scratch [0:N])
	for (int step = 1; step <= 5; step++) {
		scratch[100 * step] = scratch[N - step] = step;
#pragma omp target parallel for num_threads(4) reduction(+ : sum) schedule(static, 8)
		for (int i = 0; i < N; i++) {
			((volatile int *)scratch)[i] = 0;
			sum += ((volatile int *)scratch)[i];
		}
	}
	return !sum;
}

SCENARIO(memory_is_reused_after_its_mapping)
{
	int sum = 0;
	for (int round = 0; round < 4; round++) {
		int *scratch = calloc(N, sizeof(*scratch));
		sum += ((volatile int *)scratch)[0];
#pragma omp target data map(to : scratch [0:N])
		fill(scratch, N, 1);
		free(scratch);
	}
	return !sum;
}

/* expect: error freed-while-mapped cells "nowait region" */
SCENARIO(freed_before_its_task_maps_it)
{
	int *cells = ints(BIG, 0);
#pragma omp target map(tofrom : cells [0:BIG]) nowait /* HERE */
	cells[0] = 1;
	if (fixed) {
#pragma omp taskwait
	}
	free(cells); /* HERE */
#pragma omp taskwait
	return true;
}

/* expect: error freed-while-mapped cells "nowait region" */
SCENARIO(moved_before_its_task_maps_it)
{
	int *cells = ints(N, 0), *neighbour = ints(N, 0);
#pragma omp target map(to : cells [0:N]) nowait /* HERE */
	(void)cells[0];
	if (fixed) {
#pragma omp taskwait
	}
	int *moved = realloc(cells, BIG * sizeof(*cells)); /* HERE */
#pragma omp taskwait
	return moved != neighbour;
}

/*
 * expect: warning stale-device-data table "had changed and not sent"
 * on a GPU: unseen
 */
SCENARIO(not_sent_long_after_the_checks_ran_short_of_time)
{
	int *table = ints(BIG, 1), sum = 0;
#pragma omp target data map(to : table [0:BIG]) /* HERE */
	for (int step = 0; step < 6000; step++) {
		if (step == 3000) {
			table[5] = 2;
#pragma omp target update to(table [5:1]) if (fixed)
		}
#pragma omp target map(tofrom : sum) /* HERE */
		sum += table[5];
		if (step > 3000 && step < 3500)
			usleep(500);
	}
	return sum == 9000;
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_for_another_device)
{
	int *field = ints(N, 0), seen;
#pragma omp target data map(tofrom : field [0:N]) /* HERE */
	{
		fill(field, N, 4);
#pragma omp target update from(field [0:N]) if (fixed)
#pragma omp target device(1) map(to : field [0:N]) map(from : seen) /* HERE */
		seen = field[1];
	}
	return seen == 4;
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_after_a_routine)
{
	int *field = ints(N, 0), *fours = ints(N, 4), seen;
#pragma omp target data map(tofrom : field [0:N]) /* HERE */
	{
		omp_target_memcpy(omp_get_mapped_ptr(field, 0), fours, N * sizeof(int), 0, 0, 0,
				  omp_get_initial_device());
#pragma omp target update from(field [0:N]) if (fixed)
		seen = *(volatile int *)field; /* HERE */
	}
	return seen == 4;
}

/* expect: warning stale-host-data field "the host read" */
SCENARIO(not_fetched_after_waiting_for_a_dependence)
{
	int *field = ints(N, 0), seen;
#pragma omp target data map(tofrom : field [0:N]) /* HERE */
	{
#pragma omp target nowait depend(out : seen)
		field[0] = 4;
#pragma omp taskwait depend(in : seen)
#pragma omp target update from(field [0:N]) if (fixed)
		seen = *(volatile int *)field; /* HERE */
	}
	return seen == 4;
}

/* The first kernel writes what was there, in more steps than are followed. */
SCENARIO(kernel_computes_the_old_values_again)
{
	int *field = ints(N, 0), sum = 0;
#pragma omp target data map(to : field [0:N])
	{
		field[N - 1] = 1;
#pragma omp target
		for (int i = 0; i < N; i++)
			for (int repeat = 0; repeat < 10; repeat++)
				((volatile int *)field)[i] = 0;
#pragma omp target map(tofrom : sum)
		sum += field[N - 1];
	}
	return !sum;
}

SCENARIO(program_takes_all_signals_from_a_descriptor)
{
	int *field = ints(N, 0);
	struct signalfd_siginfo taken;
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
#pragma omp target data map(to : field [0:N])
	{
		fill(field, N, 4);
		zero(field);
	}
	return read(signalfd(-1, &all, SFD_NONBLOCK), &taken, sizeof(taken)) < 0;
}
