/* leaks COUNT: leaves one mapping of `header` and that many of `cells` at exit. */
#include <stdlib.h>

static double header[16];

int main(int argc, char **argv)
{
	const long count = argc > 1 ? atol(argv[1]) : 1;
	double *const cells = calloc(count, sizeof(*cells));

#pragma omp target enter data map(to : header)
	for (long i = 0; i < count; i++) {
#pragma omp target enter data map(to : cells [i:1])
	}
	return 0;
}
