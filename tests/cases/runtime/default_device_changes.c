/*
 * A data region ends on the device where it began, though the default has changed inside it. An
 * exit data follows the default.
 */
#include <omp.h>

static int marks[8];

static void enter(void)
{
#pragma omp target enter data map(alloc : marks)
}

static void leave(void)
{
#pragma omp target exit data map(release : marks)
}

int main(void)
{
	int outer = 0, inner = 0;

#pragma omp target data map(from : outer)
	{
		omp_set_default_device(1);
#pragma omp target data map(inner)
		{
#pragma omp target map(outer) device(0)
			outer = 1;
#pragma omp target map(inner)
			inner = 2;
			omp_set_default_device(2);
		}
	}
	for (int step = 0; step < 4; step++) {
		omp_set_default_device(step % 2);
		(step < 2 ? enter : leave)();
	}
	return outer != 1 || inner != 2 || omp_target_is_present(marks, 0) ||
	       omp_target_is_present(marks, 1);
}
