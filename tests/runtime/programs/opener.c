/*
 * Has no device code of its own, and opens a build of library.cpp. Built with OpenMP, it starts
 * libomp first.
 */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
#pragma omp parallel num_threads(2)
	fflush(stdout);

	void *library = dlopen(argv[1], RTLD_NOW);
	int (*default_device)(void) = (int (*)(void))dlsym(library, "omp_get_default_device");
	int (*next_value)(int device) = (int (*)(int))dlsym(library, "next_value");

	/* -1 stands for the default device. */
	return next_value(-1) != 6 || next_value(default_device()) != 7;
}
