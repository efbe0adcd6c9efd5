/* Moves data in each way that OpenMP has, on two devices. It attaches no pointer. */
#include <omp.h>
#include <stdlib.h>

enum {
	N = 3000,
	STEPS = 7
};

double coefficients[40];
#pragma omp declare target to(coefficients)

struct particle {
	double position[3], velocity[3], mass;
};

static void by_clauses(int device, double *field)
{
	struct particle particle = {.mass = 2};

#pragma omp target update to(coefficients) device(device)
#pragma omp target data map(tofrom : field [0:N]) device(device)
	for (int step = 1; step <= STEPS; step++) {
#pragma omp target update to(field [0:step * step]) device(device)
#pragma omp target map(always, from : field [0:100]) map(to : particle.mass) device(device)
		field[0] += particle.mass + coefficients[0];
#pragma omp target update from(field [N - step:step]) device(device)
	}
}

static void by_routines(int device, double *field)
{
	const int host = omp_get_initial_device();
	void *block = omp_target_alloc(N * sizeof(double), device);

	omp_target_memcpy(block, field, N * sizeof(double), 0, 0, device, host);
	omp_target_memcpy(field, block, 5 * sizeof(double), 0, 0, host, device);
	omp_target_free(block, device);
}

int main(void)
{
	double *field = calloc(N, sizeof(double));

	by_clauses(0, field);
	by_clauses(1, field);
	by_routines(1, field);
	return field[0] != 2 * 2 * STEPS;
}
