/* Tasks, threads and processes. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"

/* Counts itself in, then waits up to five seconds for a second kernel to do the same. */
static void start_meeting(int *arrivals, bool *has_met)
{
#pragma omp target nowait map(arrivals [0:1]) map(from : has_met [0:1])
	{
		double deadline = omp_get_wtime() + 5;
		int seen;

#pragma omp atomic
		arrivals[0]++;
		do {
#pragma omp atomic read
			seen = arrivals[0];
		} while (seen < 2 && omp_get_wtime() < deadline);
		has_met[0] = seen == 2;
	}
}

void check_nowait(void)
{
	int arrivals = 0;
	bool have_met[2] = {false, false};
	long value = 1;

#pragma omp target data map(arrivals) map(from : have_met)
	{
		start_meeting(&arrivals, &have_met[0]);
		start_meeting(&arrivals, &have_met[1]);
#pragma omp taskwait
	}
	EXPECT(have_met[0] && have_met[1]);

	for (int i = 0; i < 30; i++) {
#pragma omp target nowait depend(inout : value) map(value)
		value = 2 * value + i % 2;
	}
#pragma omp taskwait
	EXPECT(value == 0x55555555);
}

static long sum_on_device(const long *values, int count)
{
	long sum = 0;

#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : values [0:count])
	for (int i = 0; i < count; i++)
		sum += values[i];
	return sum;
}

void check_threads(void)
{
	enum {
		COUNT = 4096
	};

#pragma omp parallel for num_threads(8)
	for (long round = 0; round < 4000; round++) {
		long values[COUNT];

		for (int i = 0; i < COUNT; i++)
			values[i] = round;
		EXPECT(sum_on_device(values, COUNT) == round * COUNT);
	}
}

/* The child must leave the driver alone as it exits, and the parent goes on. */
void check_fork(void)
{
	const long values[] = {20, 22};
	int status;
	pid_t child = fork();

	if (child == 0)
		exit(EXIT_SUCCESS);
	EXPECT(waitpid(child, &status, 0) == child && status == 0);
	EXPECT(sum_on_device(values, 2) == 42);
}
