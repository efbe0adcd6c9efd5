/* Host addresses that reach a kernel: data, functions and vtables, used and unused. */
#include <new>

#include "scenario.h"

/* quiet: unmapped-pointer */
SCENARIO(pointer_is_only_compared)
{
	int *first = ints(N, 1), *second = fixed ? first : NULL;
	bool is_same = false;

#pragma omp target map(from : is_same)
	is_same = first && first == second;
	return is_same;
}

/* quiet: unmapped-pointer */
SCENARIO(pointer_is_compared_by_a_team)
{
	int *optional = ints(N, 1), *results = ints(N, 0);

#pragma omp target teams distribute parallel for map(from : results [0:N])
	for (int i = 0; i < N; i++)
		results[i] = optional ? omp_get_thread_num() + 1 : 0;
	return fixed && results[N - 1];
}

/* quiet: unmapped-pointer */
SCENARIO(pointer_is_reassigned)
{
	int *cursor = ints(N, 1), *values = ints(N, 2), sum = 0;

#pragma omp target map(to : values [0:N]) map(tofrom : sum)
	{
		cursor = values;
#pragma omp parallel for reduction(+ : sum)
		for (int i = 0; i < N; i++)
			sum += cursor[i];
	}
	return fixed && sum == 2 * N;
}

/* expect: warning unmapped-pointer cursor "not mapped" */
SCENARIO(pointer_is_reassigned_on_one_path)
{
	int *cursor = ints(N, 2), *values = ints(N, 2), seen = 0;

	if (fixed)
		cursor = values;
#pragma omp target map(to : values [0:N]) map(from : seen) /* HERE */
	{
		if (values[0] != 2)
			cursor = values;
		seen = cursor[7];
	}
	return seen == 2;
}

static __attribute__((noinline)) int last_of(const int *array, int count)
{
	return array[count - 1];
}

/* expect: warning unmapped-pointer weights "not mapped" */
SCENARIO(pointer_is_followed_deep_inside)
{
	int *weights = ints(N, 3), *results = ints(N, 0);

#pragma omp target enter data map(to : weights [0:N]) if (fixed)
#pragma omp target teams distribute parallel for map(from : results [0:N]) /* HERE */
	for (int i = 0; i < N; i++)
		results[i] = i % 2 ? last_of(weights, N) : 0;
#pragma omp target exit data map(release : weights [0:N])
	return results[1] == 3;
}

/* expect: warning unmapped-pointer text "not mapped" */
SCENARIO(pointer_goes_to_a_library)
{
	char *text = strdup("four");
	size_t length = 0;

#pragma omp target enter data map(to : text [0:5]) if (fixed)
#pragma omp target map(from : length) /* HERE */
	length = strlen(text);
#pragma omp target exit data map(release : text [0:5])
	return length == 4;
}

static void *littered(size_t size)
{
	void **block = (void **)malloc(size), *other = malloc(64);

	for (size_t i = 0; i < size / sizeof(*block); i++)
		block[i] = other;
	return block;
}

struct table {
	int count;
	int *entries;
	double *for_the_host;
};

/* quiet: unmapped-pointer */
SCENARIO(litter_in_the_tails_of_arrays)
{
	table numbers = {10, (int *)littered(N * sizeof(int)), (double *)malloc(8)};
	double *values = (double *)littered(N * sizeof(double)), sum = 0;

	for (int i = 0; i < numbers.count; i++)
		values[numbers.entries[i] = i] = 1;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : numbers, numbers.entries[0 : N], values[0 : N])
	for (int i = 0; i < numbers.count; i++)
		sum += values[numbers.entries[i]];
	return fixed && sum == 10;
}

/* expect: note unmapped-pointer tables "may follow" */
SCENARIO(member_of_a_later_element_is_followed)
{
	table tables[4] = {};
	int *entries = ints(N, 5), seen = 0, which = 3;

	for (table &each : tables)
		each.entries = entries;
#pragma omp target enter data map(to : entries [0:N])
	for (table &each : tables)
		each.entries = fixed ? (int *)omp_get_mapped_ptr(entries, 0) : entries;
#pragma omp target map(to : tables) map(from : seen) /* HERE */
	seen = tables[which].entries[2];
#pragma omp target exit data map(release : entries [0:N])
	return seen == 5;
}

#pragma omp declare target
int *lookup, *scratch;
#pragma omp end declare target

/*
 * expect: warning unmapped-pointer lookup "never attached"
 * expect: error crash - ""
 */
SCENARIO(global_pointer_is_null)
{
	int *fresh = lookup = ints(N, 4), seen = 0;

#pragma omp target enter data map(to : lookup [0:N]) if (fixed)
#pragma omp target enter data map(to : fresh [0:N])
#pragma omp target map(from : seen) /* HERE */
	seen = last_of(lookup, N);
#pragma omp target exit data map(delete : fresh [0:N])
	return seen == 4;
}

static int third_of_lookup(void)
{
	return lookup[2];
}

/* expect: warning unmapped-pointer lookup "never attached" */
SCENARIO(global_pointer_holds_the_hosts_address)
{
	int seen = 0;

	lookup = ints(N, 4);
#pragma omp target enter data map(to : lookup [0:N]) if (fixed)
#pragma omp target update to(lookup) if (!fixed)
#pragma omp target map(from : seen) /* HERE */
	seen = third_of_lookup();
#pragma omp target exit data map(delete : lookup [0:N])
	return seen == 4;
}

static void use_as_scratch(int *array)
{
	scratch = array;
	scratch[0] = 9;
}

/* quiet: unmapped-pointer */
SCENARIO(each_side_sets_its_own_global_pointer)
{
	int values[4] = {};

	scratch = ints(N, 0);
#pragma omp target map(tofrom : values)
	use_as_scratch(values);
	return fixed && values[0] == 9;
}

static int on_the_host_alone(int value)
{
	return value + 1;
}

int on_both(int value)
{
	return value + 1;
}
#pragma omp declare target to(on_both) indirect

static int (*volatile const choices[])(int) = {on_the_host_alone, on_both};

/* expect: warning host-code-pointer step "called through" */
SCENARIO(function_pointer_is_called)
{
	int (*step)(int) = choices[fixed], *values = ints(N, 1);

#pragma omp target teams distribute parallel for map(tofrom : values [0:N]) /* HERE */
	for (int i = 0; i < N; i++)
		values[i] = step(values[i]);
	return values[N - 1] == 2;
}

/* expect: note host-code-pointer step "may call" */
SCENARIO(function_pointer_might_be_called)
{
	int (*step)(int) = choices[fixed], value = 1;

#pragma omp target map(tofrom : value) /* HERE */
	if (value > 1)
		value = step(value);
	return value == 1;
}

struct model {
	int (*callback)(int);
	int value;
};

/* expect: warning host-code-pointer settings "called through" */
SCENARIO(function_pointer_in_a_struct_is_called)
{
	model settings = {choices[fixed], 1};

#pragma omp target map(tofrom : settings) /* HERE */
	settings.value = settings.callback(settings.value);
	return settings.value == 2;
}

/* quiet: host-code-pointer */
SCENARIO(function_pointer_in_a_struct_is_left_alone)
{
	model settings = {choices[0], 1};

#pragma omp target map(tofrom : settings)
	settings.value += settings.callback != NULL;
	return fixed && settings.value == 2;
}

#pragma omp declare target
struct shape {
	int side = 3;
	virtual ~shape() = default;
	virtual int corners() const
	{
		return 4;
	}
	virtual int edges() const
	{
		return 4;
	}
	virtual int faces() const
	{
		return 1;
	}
	virtual int area() const
	{
		return side * side;
	}
};

static __attribute__((noinline)) int area_of(const shape *any)
{
	return any->area();
}
#pragma omp end declare target

#pragma clang diagnostic ignored "-Wopenmp-mapping"

/* expect: warning host-code-pointer square "the host's vtable" */
SCENARIO(virtual_function_is_called)
{
	shape *square = new shape;
	int area = 0;

#pragma omp target data map(to : square [0:1])
	{
#pragma omp target if (fixed)
		new (square) shape;
#pragma omp target map(from : area) /* HERE */
		area = area_of(square);
	}
	return area == 9;
}

/* quiet: host-code-pointer */
SCENARIO(object_with_a_vtable_is_only_read)
{
	shape square;
	int side = 0;

#pragma omp target map(to : square) map(from : side)
	side = square.side;
	return fixed && side == 3;
}
