/* `faults NAME` commits one fault for the report to find, or with any other name none. */
#include <string.h>

int main(int argc, char **argv)
{
	const char *fault = argc > 1 ? argv[1] : "";
	long address = strcmp(fault, "crash") == 0 ? 16 : 0;
	int input[1000] = {0};
	int seen = 0;

#pragma omp target enter data map(to : input)
	input[10] = 2;
#pragma omp target update to(input) if (strcmp(fault, "stale") != 0)
#pragma omp target map(from : seen)
	seen = address ? *(volatile int *)address : input[10];
#pragma omp target exit data map(delete : input) if (strcmp(fault, "leak") != 0)
	return seen != (strcmp(fault, "stale") == 0 ? 0 : 2);
}
