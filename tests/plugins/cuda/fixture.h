/* What the unit tests of the CUDA plugin share. They call it directly, on the fake driver. */
#ifndef OFFTRACE_CUDA_FIXTURE_H
#define OFFTRACE_CUDA_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fake/fake.h"
#include "plugins/offtrace-plugin.h"

extern const struct offtrace_plugin *const plugin;

/* The last error of any call that a test made. */
extern struct offtrace_error last_error;

/* image.ptx, assembled. */
const struct offtrace_image *fixture_image(void);

/* A device object of its own, with an empty pool, or NULL. The fake shows two sm_90 GPUs. */
struct offtrace_device *fixture_open(uint32_t index);

/* Asserts that it is found. */
struct offtrace_kernel *fixture_kernel(struct offtrace_module *module, const char *name);

/* Plans and queues a kernel that takes an environment and one pointer. */
bool fixture_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		    struct offtrace_launch launch);

/* Set up and tear down a test whose state is one of these. */
struct bench {
	struct offtrace_device *device;
	struct offtrace_module *module;
	struct offtrace_queue *queue; /* Timed. */
	void *block;		      /* BENCH_BLOCK_SIZE bytes of the device's. */
};

#define BENCH_BLOCK_SIZE (1 << 20)
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_set_up, bench_tear_down)

int bench_set_up(void **state);
int bench_tear_down(void **state);

#endif
