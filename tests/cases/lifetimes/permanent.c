/* What stays mapped on purpose: a global, a global pointer's own bytes, an associated range. */
#include <omp.h>
#include <stdlib.h>
int counter;
#pragma omp declare target(counter)
int linked[16];
#pragma omp declare target link(linked)
double *samples;
int main(void)
{
	static int paired[32];
	samples = calloc(64, sizeof *samples);
	omp_target_associate_ptr(paired, omp_target_alloc(sizeof paired, 0), sizeof paired, 0, 0);
#pragma omp target enter data map(to : samples[:64], counter, paired)
#pragma omp target map(tofrom : linked)
	linked[0] = ++counter;
#pragma omp target update from(counter)
#pragma omp target exit data map(from : samples[:64])
	return counter != 1;
}
