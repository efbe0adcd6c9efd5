/* What only --check-data=exact finds, and what only it can leave alone. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "scenario.h"

/* expect: warning stale-host-data field "a kernel had changed" */
SCENARIO(one_element_is_printed)
{
	int *field = ints(N, 1);
	char text[16];
#pragma omp target data map(tofrom : field [0:N])
	{
#pragma omp target /* HERE */
		for (int i = 0; i < N; i++)
			field[i] = 5;
#pragma omp target update from(field [617:1]) if (fixed)
		snprintf(text, sizeof(text), "%d", field[617]); /* HERE */
	}
	return text[0] == '5';
}

/* expect: warning stale-host-data field "a kernel had changed" */
SCENARIO(copy_of_old_values_is_written_out)
{
	int *field = ints(N, 1), packed[2], null = open("/dev/null", O_WRONLY);
#pragma omp target data map(tofrom : field [0:N])
	{
#pragma omp target /* HERE */
		for (int i = 0; i < N; i++)
			field[i] = 5;
#pragma omp target update from(field [0:N]) if (fixed)
		memcpy(packed, &field[501], sizeof(packed));
	}
	return write(null, packed, sizeof(packed)) > 0; /* HERE */
}

/* expect: warning stale-host-data field "a kernel had changed" */
SCENARIO(loop_reads_and_the_sum_is_used_later)
{
	int *field = ints(N, 1), sum = 0;
#pragma omp target data map(to : field [0:N])
	{
#pragma omp target /* HERE */
		for (int i = 0; i < N; i++)
			field[i] = 5;
#pragma omp target update from(field [0:N]) if (fixed)
		for (int i = 0; i < N; i++)
			sum += field[i]; /* HERE */
	}
	return sum == 5 * N;
}

/* expect: warning stale-host-data field "a kernel had changed" */
SCENARIO(result_is_read_after_its_mapping)
{
	int *field = ints(N, 1);
#pragma omp target enter data map(to : field [0:N])
#pragma omp target /* HERE */
	field[8] = 5;
#pragma omp target update from(field [0:N]) if (fixed)
#pragma omp target exit data map(release : field [0:N])
	return field[8] == 5;
}

/* expect: warning stale-device-data counts "the host had changed" */
SCENARIO(host_resets_to_its_own_old_value)
{
	int counts[4] = {0}, seen;
#pragma omp target data map(to : counts)
	{
#pragma omp target
		counts[1] = 7;
		counts[1] = 0;
#pragma omp target update to(counts) if (fixed)
#pragma omp target map(from : seen) /* HERE */
		seen = counts[1];
	}
	return seen == 0;
}

SCENARIO(old_values_reset_the_device)
{
	int *field = ints(N, 1), sum = 0;
#pragma omp target data map(to : field [0:N])
	for (int step = 0; step < 2; step++) {
#pragma omp target update to(field [0:N])
#pragma omp target map(tofrom : sum)
		for (int i = 0; i < N; i++)
			sum += field[i]++;
	}
#pragma omp target map(to : field [0:N]) map(tofrom : sum)
	sum += field[3]++;
	return sum == 2 * N + 1 && field[3] == 1;
}

SCENARIO(kernel_undoes_its_change)
{
	int *field = ints(N, 1), seen;
#pragma omp target data map(to : field [0:N])
	{
#pragma omp target
		field[9]++;
#pragma omp target
		field[9]--;
		seen = field[9];
	}
	return seen == 1;
}

SCENARIO(unwritten_bytes_are_only_passed_on)
{
	int *buffer = ints(N, 0), *other = ints(N, 0);
#pragma omp target map(from : buffer [0:N])
	buffer[0] = 3;
#pragma omp target map(to : buffer [0:N]) map(from : other [0:N])
	memcpy(other, buffer, N * sizeof(int));
	return other[0] == 3;
}

/* expect: warning missing-wait total "before it waited" */
SCENARIO(read_before_taskwait)
{
	int total[2] = {0};
#pragma omp target map(tofrom : total) nowait /* HERE */
	total[1] = 5;
	if (fixed) {
#pragma omp taskwait
	}
	if (total[1] != 5) /* HERE */
		abort();
#pragma omp taskwait
	return true;
}

/* expect: warning missing-wait field "before it waited" */
SCENARIO(update_is_read_inside_its_taskgroup)
{
	int *field = ints(N, 0), seen = 5;
#pragma omp target data map(to : field [0:N])
	{
#pragma omp target
		field[3] = 5;
#pragma omp taskgroup
		{
#pragma omp target update from(field [0:N]) nowait /* HERE */
			if (!fixed)
				seen = field[3];
		}
	}
	return seen + field[3] == 10;
}

/* expect: warning missing-wait total "before it waited" */
SCENARIO(host_task_lacks_its_dependence)
{
	int total = 0, seen = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
	{
#pragma omp target map(from : total) depend(out : total) nowait /* HERE */
		total = 5;
		if (fixed) {
#pragma omp task depend(in : total) shared(total, seen)
			seen = total;
		} else {
#pragma omp task shared(total, seen) if (0)
			seen = total;
		}
	}
	return seen == 5;
}

/* expect: warning stale-host-data field "a kernel had changed" */
SCENARIO(old_values_serve_until_the_wait)
{
	int *field = ints(N, 1), before, after;
#pragma omp target data map(to : field [0:N])
	{
#pragma omp target nowait /* HERE */
		field[0] = 5;
		before = field[0];
#pragma omp taskwait
#pragma omp target update from(field [0:N]) if (fixed)
		after = field[0]; /* HERE */
	}
	return before + after == 6;
}

/* expect: error freed-while-mapped input "before the host waited" */
SCENARIO(freed_before_the_wait)
{
	int *input = ints(N, 1);
#pragma omp target map(to : input [0:N]) nowait /* HERE */
	input[0] = 2;
	if (fixed) {
#pragma omp taskwait
	}
	free(input); /* HERE */
#pragma omp taskwait
	return true;
}

/* expect: warning stale-host-data field "a kernel had changed" */
SCENARIO(awaited_result_meets_an_old_value)
{
	int *field = ints(N, 1), total = 0, sum;
#pragma omp target data map(tofrom : field [0:N])
	{
#pragma omp target /* HERE */
		field[0] = 5;
#pragma omp target update from(field [0:N]) if (fixed)
#pragma omp target map(from : total) nowait
		total = 2;
#pragma omp taskwait
		sum = total + field[0]; /* HERE */
	}
	return sum == 7;
}

static void start(int *result)
{
#pragma omp target map(from : result [0:1]) depend(out : result[0]) nowait
	*result = 1;
}

static void expect_one(const int *result)
{
	if (*result != 1)
		abort();
}

SCENARIO(every_way_to_wait)
{
	int results[7] = {0}, copy = 0, second = 0;
#pragma omp parallel num_threads(2)
	{
#pragma omp masked
		start(&results[0]);
#pragma omp barrier
		expect_one(&results[0]);
#pragma omp single
		start(&results[1]);
		expect_one(&results[1]);
#pragma omp for reduction(+ : copy)
		for (int i = 0; i < 1; i++)
			start(&results[2]);
		expect_one(&results[2]);
#pragma omp masked
		start(&results[3]);
	}
	expect_one(&results[3]);
	start(&results[4]);
#pragma omp taskwait depend(in : results[4])
	expect_one(&results[4]);
	start(&results[5]);
#pragma omp target map(to : results [5:1]) map(from : copy) depend(in : results[5])
	copy = results[5];
	expect_one(&copy);
	start(&results[6]);
#pragma omp target map(to : results [6:1]) map(from : second) depend(in : results[6]) nowait
	second = results[6];
#pragma omp taskwait
	expect_one(&second);
	return true;
}

SCENARIO(input_is_read_beside_its_region)
{
	int input[4] = {1}, output = 0;
#pragma omp target map(tofrom : input, output) nowait
	output = input[0];
	expect_one(input);
#pragma omp taskwait
	return output == 1;
}
