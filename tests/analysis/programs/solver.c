/* solver STEPS [leak]: phases, a data region that -DWASTEFUL removes, and a rank that leaks. */
#include <offtrace.h>
#include <stdlib.h>

enum {
	CELLS = 4096
};

static double grid[CELLS], halo[64];

static void sweep(void)
{
#pragma omp target map(tofrom : grid)
	grid[1] += 1;
}

int main(int count, char **arguments)
{
	const int steps = atoi(arguments[1]);
	const char *rank = getenv("PMI_RANK");

	offtrace_phase_begin("setup");
#pragma omp target enter data map(to : halo)
	offtrace_phase_end();
#ifndef WASTEFUL
#pragma omp target data map(tofrom : grid)
#endif
	for (int step = 0; step < steps; step++) {
		offtrace_phase_begin("step");
		sweep();
		offtrace_phase_begin("exchange");
#pragma omp target update from(halo [0:8 << step % 2])
		offtrace_phase_end();
		offtrace_phase_end();
	}
	if (count < 3 || (rank && atoi(rank) != 3)) {
#pragma omp target exit data map(delete : halo)
	}
	return grid[1] != steps;
}
