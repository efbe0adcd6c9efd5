/* `faults NAME` commits one fault for the report to find, or with any other name none. */
#include <omp.h>
#include <string.h>

#include "src/runtime/offtrace.h"

static void free_block(int times)
{
	void *block = omp_target_alloc(1 << 20, omp_get_default_device());

	while (times--)
		omp_target_free(block, omp_get_default_device());
}

int main(int argc, char **argv)
{
	const char *fault = argc > 1 ? argv[1] : "";
	long address = strcmp(fault, "crash") == 0 ? 16 : 0;
	int input[1000] = {0};
	int seen = 0;

#pragma omp target enter data map(to : input)
	input[10] = 2;
#pragma omp target update to(input) if (strcmp(fault, "stale") != 0)
	offtrace_phase_begin("kernel");
#pragma omp target map(from : seen)
	seen = address ? *(volatile int *)address : input[10];
	offtrace_phase_end();
#pragma omp target update from(input) if (strcmp(fault, "traffic") == 0)
	free_block(strcmp(fault, "double-free") == 0 ? 2 : 1);
#pragma omp target exit data map(delete : input) if (strcmp(fault, "leak") != 0)
	return seen != (strcmp(fault, "stale") == 0 ? 0 : 2);
}
