/* `scenarios NAME` does one thing that a test looks for in the fake driver's log. */
#include <assert.h>
#include <dlfcn.h>
#include <omp.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mark.h"

static long values[16] = {7};

int first(int value);
int second(int value);
#pragma omp declare target to(first, second) indirect

int first(int value)
{
	return value + 1;
}

int second(int value)
{
	return value + 2;
}

static void region_on(int device)
{
#pragma omp target device(device) map(values)
	values[1]++;
}

static void region(void)
{
	region_on(0);
}

static void nothing(void)
{
}

static void indirect(void)
{
	int (*function)(int) = values[0] ? first : second;

	printf("%lu %lu\n", (unsigned long)first, (unsigned long)second);
#pragma omp target map(values)
	values[1] = function(1);
}

static void each_device(void)
{
	printf("%d\n", omp_get_num_devices());
	for (int device = 0; device < omp_get_num_devices(); device++)
		region_on(device);
}

static void peers(void)
{
	int host = omp_get_initial_device();
	long *blocks[] = {omp_target_alloc(sizeof(values), 0), omp_target_alloc(sizeof(values), 1)};
	long result = 0;

	assert(omp_target_memcpy(blocks[0], values, sizeof(values), 0, 0, 0, host) == 0);
	for (int i = 0; i < 3; i++)
		assert(omp_target_memcpy(blocks[1], blocks[0], sizeof(values), 0, 0, 1, 0) == 0);
	assert(omp_target_memcpy(&result, blocks[1], sizeof(result), 0, 0, host, 1) == 0);
	assert(result == values[0]);
	omp_target_free(blocks[0], 0);
	omp_target_free(blocks[1], 1);
}

static void threads(void)
{
#pragma omp parallel num_threads(3)
	{
		long own = 0;

#pragma omp target map(own)
		own++;
	}
}

static void nowait(void)
{
	for (int i = 0; i < 3; i++) {
#pragma omp target nowait map(values [i:1])
		values[i]++;
	}
#pragma omp taskwait
}

/* On a GPU of 2 MiB, the last block fits only once the cached ones are given back. */
static void full_memory(void)
{
	static char bytes[2000 * 1024];

	for (size_t size = 64; size <= 32768; size *= 2) {
#pragma omp target data map(alloc : bytes [0:size], bytes [size:size])
		;
	}
#pragma omp target data map(alloc : bytes)
	;
	assert(!omp_target_alloc(3 << 20, 0));
}

static int call_driver(const char *name)
{
	int (*function)(int) = (int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);

	return function(0);
}

static void reset(void)
{
	void *block = omp_target_alloc(1 << 28, 0);

	region();
	assert(call_driver("cuDevicePrimaryCtxReset_v2") == 0);
	omp_target_free(block, 0);
}

static void in_child(void (*function)(void))
{
	int status;

	if (fork() == 0) {
		function();
		exit(EXIT_SUCCESS);
	}
	wait(&status);
	printf("%d\n", WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status));
	fflush(stdout);
}

static void forks(void)
{
	in_child(region);
	region();
	in_child(nothing);
	in_child(region);
	region();
}

int main(int argc, char **argv)
{
#define SCENARIO(name) \
	{ \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {SCENARIO(region),	SCENARIO(nothing),     SCENARIO(indirect),
			 SCENARIO(each_device), SCENARIO(peers),       SCENARIO(threads),
			 SCENARIO(nowait),	SCENARIO(full_memory), SCENARIO(reset),
			 SCENARIO(forks)};

	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(scenarios[0]); i++)
		if (strcmp(argv[1], scenarios[i].name) == 0) {
			mark("main");
			scenarios[i].run();
			return EXIT_SUCCESS;
		}
	return EXIT_FAILURE;
}
