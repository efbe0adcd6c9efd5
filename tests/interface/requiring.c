/* Uses every device, then opens the library that it is given: a build of this file. */
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

void never_called(void)
{
#pragma omp target
	;
}

int main(int argc, char **argv)
{
	for (int device = 0; device < omp_get_num_devices(); device++)
		omp_target_is_present(&argc, device);
	puts("devices are open");
	return argc > 1 && !dlopen(argv[1], RTLD_NOW);
}
