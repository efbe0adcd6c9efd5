/* The same faults, and correct programs, as C++ has them. */
#include <vector>

#include "scenario.h"

/* expect: error freed-while-mapped data "freed" */
SCENARIO(vector_grows_while_mapped)
{
	std::vector<double> values(N);
	double *data = values.data();
#pragma omp target enter data map(to : data [0:N]) /* HERE */
#pragma omp target exit data map(release : data [0:N]) if (fixed)
	values.resize(BIG); /* HERE */
	return values[0] == 0;
}

/* expect: error freed-while-mapped data "freed" */
SCENARIO(deleted_before_the_exit)
{
	int *data = new int[N]();
#pragma omp target enter data map(to : data [0:N]) /* HERE */
#pragma omp target exit data map(delete : data [0:N]) if (fixed)
	delete[] data; /* HERE */
#pragma omp target exit data map(delete : data [0:N])
	return true;
}

/* expect: warning unmapped-pointer cells "heap" */
SCENARIO(member_pointer_is_not_mapped)
{
	struct Field {
		int *unused = ints(N, 1), *cells = ints(N, 1);

		int first(bool maps)
		{
			int seen;
#pragma omp target data map(to : this [0:1], cells [0:N]) if (maps)
#pragma omp target map(from : seen) /* HERE */
			seen = cells[0];
			return seen;
		}
	};

	Field field;
	field.unused = fixed ? nullptr : field.unused;
	return field.first(fixed) == 1;
}

/* expect: note unmapped-pointer body "heap" */
SCENARIO(lambda_captures_unmapped_data)
{
	int *values = ints(N, 1);
	auto body = [=](int i) { values[i]++; };
#pragma omp target data map(tofrom : values [0:N]) if (fixed)
#pragma omp target /* HERE */
	body(0);
	return values[0] == 2;
}

template <typename Body> static void for_each_index(Body body)
{
#pragma omp target teams distribute parallel for
	for (int i = 0; i < N; i++)
		body(i);
}

SCENARIO(lambda_captures_mapped_data)
{
	int *values = ints(N, 1), factor = 3;
#pragma omp target data map(tofrom : values [0:N])
	for_each_index([=](int i) { values[i] *= factor; });
	return values[N - 1] == 3;
}

struct Solver {
	std::vector<int> log; /* The host's alone. */
	int steps = 0;
	int *state = ints(N, 0);

	Solver()
	{
#pragma omp target enter data map(to : this [0:1], state [0:N])
	}
	~Solver()
	{
#pragma omp target exit data map(release : state [0:N], this [0:1])
		free(state);
	}
	void step()
	{
		log.push_back(steps++);
#pragma omp target teams distribute parallel for
		for (int i = 0; i < N; i++)
			state[i]++;
	}
	int fetch()
	{
#pragma omp target update from(state [0:N])
		return state[N - 1];
	}
};

SCENARIO(object_has_members_for_the_host)
{
	Solver solver;
	for (int step = 0; step < 10; step++)
		solver.step();
	return solver.fetch() == 10;
}

#pragma omp declare target
struct Buffer {
	int storage[4] = {1, 2, 3, 4};
	int *begin = storage;
} buffer;
#pragma omp end declare target

SCENARIO(global_points_into_itself)
{
	int seen;
#pragma omp target map(to : buffer) map(from : seen)
	seen = buffer.begin[2];
	return seen == 3;
}
