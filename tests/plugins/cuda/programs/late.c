/*
 * `late START ACTION` maps data in main, and does ACTION in an exit handler that it registered
 * before the driver started. START says what starts the driver.
 */
#include <assert.h>
#include <dlfcn.h>
#include <omp.h>
#include <stdbool.h>
#include <string.h>

#include "mark.h"

void *llvm_omp_target_lock_mem(void *host, size_t size, int device);
void llvm_omp_target_unlock_mem(void *host, int device);

static const char *action;
static long values[16] = {7};
static char medium[1 << 16], large[1 << 21], pinned[4096];
static void *block;
static omp_interop_t interop = omp_interop_none;

static bool does(const char *name)
{
	return strcmp(action, name) == 0;
}

static void release(void)
{
	for (int device = 0; device < omp_get_num_devices(); device++) {
#pragma omp target exit data device(device) map(delete : values, medium) map(release : large)
	}
#pragma omp interop destroy(interop)
	omp_target_free(block, 0);
	llvm_omp_target_unlock_mem(pinned, 0);
}

static void act(void)
{
	mark("exit handler");
	values[0] = 0;
	if (does("fetch")) {
#pragma omp target exit data map(from : values)
	} else if (does("update")) {
#pragma omp target update to(values)
	} else if (does("launch") || does("launch_on_unused_gpu")) {
#pragma omp target device(does("launch") ? 0 : 1)
		;
	} else if (does("interop")) {
#pragma omp interop use(interop)
	} else if (does("memcpy")) {
		omp_target_memcpy(values, block, sizeof(values), 0, 0, omp_get_initial_device(), 0);
	} else if (does("alloc")) {
		omp_target_alloc(sizeof(large), 0);
	} else if (does("pin")) {
		llvm_omp_target_lock_mem(values, sizeof(values), 0);
	} else {
		release();
	}
	printf("%ld\n", values[0]);
}

static void start_cuda(void)
{
	int (*init)(int) = (int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit");

	assert(init(0) == 0);
}

int main(int argc, char **argv)
{
	assert(argc == 3);
	action = argv[2];
	atexit(act);
	if (strcmp(argv[1], "count_then_cuda") == 0)
		assert(omp_get_num_devices() > 0);
	if (strcmp(argv[1], "construct") != 0)
		start_cuda();
#pragma omp target enter data map(to : values) map(alloc : medium, large)
#pragma omp interop init(targetsync : interop)
	block = omp_target_alloc(sizeof(large), 0);
	llvm_omp_target_lock_mem(pinned, sizeof(pinned), 0);
	puts("result");
	return EXIT_SUCCESS;
}
