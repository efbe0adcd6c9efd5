/* An ELF destructor runs after unregistration and still launches and gets its data back. LLVM 19
 * and 22 crash.
 */
#include <unistd.h>
static int data[8];

__attribute__((destructor)) static void finish(void)
{
#pragma omp target
	data[0]++;
#pragma omp target exit data map(from : data)
	if (data[0] != 43)
		_exit(1);
}

int main(void)
{
#pragma omp target enter data map(to : data)
#pragma omp target
	data[0] = 42;
	return 0;
}
