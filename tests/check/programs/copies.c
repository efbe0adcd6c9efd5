/* Copies that did not happen. */
#include "scenario.h"

#pragma omp declare target
int table[3] = {1, 2, 3};
int totals[4];
#pragma omp end declare target

/* expect: warning stale-device-data input "bytes 2000 to 3999" */
SCENARIO(stale_after_partial_update)
{
	int *input = ints(N, 1), sum = 0;
#pragma omp target data map(to : input [0:N]) /* HERE */
	{
		memset(input, 0xff, N * sizeof(*input));
#pragma omp target update to(input [0:fixed ? N : N / 2])
#pragma omp target map(to : input [0:N]) map(tofrom : sum) /* HERE */
		for (int i = 0; i < N; i++)
			sum += input[i];
	}
	return sum == -N;
}

/* expect: warning stale-device-data input "bytes 400000 to 400003" */
SCENARIO(stale_unless_the_host_undoes_its_change)
{
	int *input = ints(BIG, 0), seen;
#pragma omp target enter data map(to : input [0:BIG]) /* HERE */
	input[7] = input[100000] = -1;
#pragma omp target data map(to : input [0:BIG]) /* HERE */
	{
		input[7] = 0;
		if (fixed)
			input[100000] = 0;
#pragma omp target map(from : seen) /* HERE */
		seen = input[7] + input[100000];
	}
#pragma omp target exit data map(release : input [0:BIG])
	return seen == input[100000];
}

/*
 * expect: warning stale-device-data input "read data"
 * on a GPU: unseen
 */
SCENARIO(stale_unless_undone_beside_changes_that_stand)
{
	int *input = ints(BIG, 0), seen;
#pragma omp target enter data map(to : input [0:BIG]) /* HERE */
	input[1] = input[100000] = input[100008] = -1;
#pragma omp target data map(to : input [0:BIG]) /* HERE */
	{
		if (fixed)
			input[100000] = 0;
#pragma omp target map(from : seen) /* HERE */
		seen = input[100000];
	}
#pragma omp target exit data map(release : input [0:BIG])
	return seen == input[100000];
}

/* expect: warning stale-device-data input "bytes 400000 to 400003" */
SCENARIO(stale_element_among_threads)
{
	int *input = ints(BIG, 0), sum = 0;
#pragma omp target enter data map(to : input [0:BIG]) device(2) /* HERE */
	input[100000] = -1;
#pragma omp target update to(input [100000:1]) device(2) if (fixed)
#pragma omp target map(to : input [0:BIG]) map(tofrom : sum) device(2) /* HERE */
#pragma omp parallel for reduction(+ : sum) num_threads(4) schedule(static, 1024)
	for (int i = 0; i < BIG; i++)
		sum += input[i];
#pragma omp target exit data map(release : input [0:BIG]) device(2)
	return sum == -1;
}

/*
 * expect: warning stale-device-data scale "implicit map"
 * on a GPU: note stale-device-data scale "may have used"
 */
SCENARIO(stale_by_implicit_map)
{
	struct {
		double factor, shift;
	} scale = {1, 0};
	double result = 0;
#pragma omp target data map(to : scale) /* HERE */
	for (int step = 0; step < 3; step++) {
		scale.shift = step;
#pragma omp target update to(scale) if (fixed)
#pragma omp target map(tofrom : result) /* HERE */
		result += scale.factor + scale.shift;
	}
	return result == 6;
}

/* expect: warning stale-device-data table "byte 4" */
SCENARIO(stale_global)
{
	int seen;
	table[1] = 7;
#pragma omp target update to(table) if (fixed)
#pragma omp target map(to : table) map(from : seen) /* HERE */
	seen = table[1];
	return seen == 7;
}

/*
 * expect: warning stale-device-data input "read"
 * on a GPU: warning stale-device-data input "ran on"
 */
SCENARIO(stale_after_nested_data)
{
	int *input = ints(N, 1), seen;
#pragma omp target enter data map(to : input [0:N]) /* HERE */
	input[5] = 2;
#pragma omp target data map(to : input [0:N]) /* HERE */
	{
#pragma omp target update to(input [0:N]) if (fixed)
#pragma omp target map(from : seen) /* HERE */
		seen = input[5];
	}
#pragma omp target exit data map(release : input [0:N])
	return seen == 2;
}

/* expect: warning stale-device-data field "all" */
SCENARIO(stale_where_both_changed)
{
	int *field = ints(BIG, 1);
#pragma omp target data map(tofrom : field [0:BIG]) /* HERE */
	{
#pragma omp target
		for (int i = 0; i < BIG; i++)
			field[i] = 5;
		memset(field, 0xff, BIG * sizeof(*field));
#pragma omp target update to(field [0:BIG]) if (fixed)
#pragma omp target map(tofrom : field [0:BIG]) /* HERE */
		for (int i = 0; i < BIG; i++)
			field[i]++;
	}
	return field[9] == 0;
}

/* expect: warning stale-device-data v.values "byte 12" */
SCENARIO(stale_pointee)
{
	struct {
		int size, *values;
	} v = {N, ints(N, 1)};
	int seen;
#pragma omp target data map(to : v, v.values [0:N]) /* HERE */
	{
		v.values[3] = 2;
#pragma omp target update to(v.values [0:N]) if (fixed)
#pragma omp target map(to : v, v.values [0:N]) map(from : seen) /* HERE */
		seen = v.values[3];
	}
	return seen == 2;
}

/* expect: warning copy-back-skipped result "bytes 524288 to 1048575" */
SCENARIO(skipped_and_fetched_in_part)
{
	int *result = ints(BIG, 0);
#pragma omp target data map(to : result [0:BIG]) /* HERE */
	{
#pragma omp target map(tofrom : result [0:BIG]) /* HERE */
		for (int i = 0; i < BIG; i++)
			result[i] = -1;
#pragma omp target update from(result [0:fixed ? BIG : BIG / 2])
	}
	return result[BIG - 1] == -1;
}

/*
 * expect: warning copy-back-skipped result "byte 40"
 * expect: warning mapping-leak result ""
 */
SCENARIO(skipped_by_a_second_entry)
{
	int *result = ints(N, 0);
#pragma omp target enter data map(to : result [0:N])		 /* HERE */
#pragma omp target enter data map(to : result [0:N]) if (!fixed) /* HERE */
#pragma omp target
	result[10] = 2;
#pragma omp target exit data map(from : result [0:N]) /* HERE */
	return result[10] == 2;
}

/* expect: warning copy-back-skipped totals "byte 8" */
SCENARIO(skipped_for_a_global)
{
#pragma omp target map(from : totals) /* HERE */
	totals[2] = 5;
#pragma omp target update from(totals) if (fixed)
	return totals[2] == 5;
}

/*
 * expect: note result-discarded result "bytes 800000 to 800003"
 * expect: note stale-host-data result "only `to`"
 */
SCENARIO(discarded_result)
{
	int *result = ints(BIG, 0);
#pragma omp target data map(to : result [0:BIG]) /* HERE */
	{
#pragma omp target /* HERE */
		result[200000] = -1;
#pragma omp target update from(result [200000:1]) if (fixed)
	}
	return result[200000] == -1;
}

/* expect: warning copy-back-skipped result "bytes 4 to 8" */
SCENARIO(skipped_by_two_kernels_under_three_entries)
{
	int *result = ints(N, 0);
#pragma omp target enter data map(to : result [0:N]) /* HERE */
#pragma omp target enter data map(to : result [0:N]) /* HERE */
#pragma omp target enter data map(to : result [0:N]) /* HERE */
#pragma omp target map(tofrom : result [0:N])	     /* HERE */
	result[1] = 2;
#pragma omp target map(tofrom : result [0:N]) /* HERE */
	result[2] = 2;
#pragma omp target update from(result [0:N]) if (fixed)
#pragma omp target exit data map(delete : result [0:N])
	return result[1] == 2;
}

/*
 * expect: note result-discarded result "byte 4"
 * expect: note stale-host-data result "only `to`"
 */
SCENARIO(discarded_after_a_reader)
{
	int *result = ints(N, 0), seen;
#pragma omp target data map(to : result [0:N]) /* HERE */
	{
#pragma omp target /* HERE */
		result[1] = 2;
#pragma omp target map(from : seen) /* HERE */
		seen = result[1];
#pragma omp target update from(result [0:N]) if (fixed)
	}
	return result[1] == seen;
}

/* expect: warning stale-device-data pair.second "byte 4" */
SCENARIO(stale_second_member)
{
	struct {
		int first[100], second[100];
	} pair = {0};
	int seen;
#pragma omp target data map(to : pair.first, pair.second) /* HERE */
	{
		pair.second[1] = 2;
#pragma omp target update to(pair.second) if (fixed)
#pragma omp target map(to : pair.first, pair.second) map(from : seen) /* HERE */
		seen = pair.first[1] + pair.second[1];
	}
	return seen == 2;
}
