/* No kernel runs, but the program hands out device addresses, as it would to a GPU library.
 * absent: unused-transfer unused-allocation
 */
#include <omp.h>
enum {
	N = 1024
};

static int first_on_device(const int *address)
{
	int value = 0;

	omp_target_memcpy(&value, address, sizeof(value), 0, 0, omp_get_initial_device(), 0);
	return value;
}

int main(void)
{
	static int by_clause[N] = {1}, by_routine[N] = {2};
	int *pointer = by_clause, sum = 0;

#pragma omp target data map(to : pointer [0:N])
#pragma omp target data use_device_ptr(pointer)
	sum += first_on_device(pointer);
#pragma omp target data map(to : by_routine)
	sum += first_on_device(omp_get_mapped_ptr(by_routine, 0));
	return sum != 3;
}
