/*
 * `foreign_work HOW SIZE` unmaps an input that a library still reads, as after a cuBLAS call with
 * no wait, and then maps other data of that size. It prints what the library read.
 */
#include <assert.h>
#include <dlfcn.h>
#include <omp.h>
#include <stdint.h>
#include <string.h>

#include "mark.h"

#define DRIVER(type, name, ...) \
	((type(*)(__VA_ARGS__))dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))

static void *stream;
static char seen;

static void start_reading(const char *on_device)
{
	stream = DRIVER(void *, "fake_library_stream", void)();
	assert(DRIVER(int, "cuMemcpyDtoHAsync_v2", void *, const void *, size_t,
		      void *)(&seen, on_device, 1, stream) == 0);
}

static void through_a_clause(char *input, size_t size)
{
#pragma omp target data map(to : input [0:size]) use_device_ptr(input)
	start_reading(input);
}

static void through_a_routine(char *input, size_t size)
{
#pragma omp target enter data map(to : input [0:size])
	start_reading(omp_get_mapped_ptr(input, 0));
#pragma omp target exit data map(delete : input [0:size])
}

static char *filled(size_t size, char value)
{
	return memset(malloc(size), value, size);
}

int main(int argc, char **argv)
{
	assert(argc == 3);

	const size_t size = strtoul(argv[2], NULL, 0);
	char *input = filled(size, 'i'), *other = filled(size, 'o'), *third = filled(size, 't');

	(strcmp(argv[1], "clause") == 0 ? through_a_clause : through_a_routine)(input, size);
	for (int i = 0; i < 2; i++) {
		mark("region");
#pragma omp target map(to : other [0:size]) map(from : third [0:size])
		third[0] = other[0];
	}
	mark("data region");
#pragma omp target data map(to : other [0:size], third [0:size])
	;
	mark("end");
	assert(DRIVER(int, "cuStreamSynchronize", void *)(stream) == 0);
	printf("%c\n", seen);
	free(input);
	free(other);
	free(third);
	return EXIT_SUCCESS;
}
