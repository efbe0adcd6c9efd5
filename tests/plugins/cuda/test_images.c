/* Cubins: which GPU they fit, and what they say about their kernels. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

static uint32_t rate_header(uint8_t abi_version, uint32_t flags)
{
	Elf64_Ehdr header = *(const Elf64_Ehdr *)fixture_image()->bytes;

	header.e_ident[EI_ABIVERSION] = abi_version;
	header.e_flags = flags;
	return plugin->rate_image(0, &(struct offtrace_image){&header, sizeof(header)},
				  &last_error);
}

static void both_header_forms_are_read(void **state)
{
	(void)state;
	assert_true(rate_header(8, 0x06005a04));
	assert_true(rate_header(7, 0x005a055a));
	assert_false(rate_header(8, 0x06006402));
	assert_string_equal(last_error.message, "it is built for sm_100 and the GPU is sm_90");
	assert_false(rate_header(7, 0x00500550));
	assert_string_equal(last_error.message, "it is built for sm_80 and the GPU is sm_90");
	assert_false(rate_header(7, 0x005b055b));
}

static void device_is_described(void **state)
{
	struct offtrace_device_info info;

	(void)state;
	assert_true(plugin->describe_device(1, &info, &last_error));
	assert_string_equal(info.name, "Fake GPU 1");
	assert_string_equal(info.architecture, "sm_90");
	assert_string_equal(info.uid, "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1");
	assert_int_equal(info.provides,
			 OFFTRACE_REQUIRES_UNIFIED_ADDRESS | OFFTRACE_REQUIRES_DYNAMIC_ALLOCATORS);
}

static struct offtrace_launch plan(const struct bench *bench, const char *name,
				   struct offtrace_launch launch)
{
	launch.kernel = fixture_kernel(bench->module, name);
	plugin->plan_launch(bench->device, &launch);
	return launch;
}

static void loopless_kernel_gets_a_thread_for_each_iteration(void **state)
{
	const struct offtrace_launch requested = {.trip_count = 128 * 50000 + 1};

	assert_int_equal(plan(*state, "spmd", requested).teams[0], 3200);
	assert_int_equal(plan(*state, "no_loop", requested).teams[0], 50001);
	assert_int_equal(plan(*state, "no_loop", requested).threads[0], 128);
}

static void old_generic_kernel_gets_a_warp_more(void **state)
{
	struct offtrace_launch launch =
		plan(*state, "old_generic", (struct offtrace_launch){.threads = {200}});

	assert_int_equal(launch.mode, OFFTRACE_MODE_GENERIC);
	assert_int_equal(launch.threads[0], 232);
}

static void bare_kernel_gets_what_it_asks(void **state)
{
	struct offtrace_launch launch = plan(
		*state, "bare", (struct offtrace_launch){.teams = {5, 6}, .threads = {7, 0, 8}});

	assert_int_equal(launch.mode, OFFTRACE_MODE_BARE);
	assert_memory_equal(launch.teams, ((uint32_t[]){5, 6, 1}), sizeof(launch.teams));
	assert_memory_equal(launch.threads, ((uint32_t[]){7, 1, 8}), sizeof(launch.threads));
}

/* Of any magnitude, and often 0. */
static uint64_t random_bits(unsigned *seed, int most)
{
	uint64_t bits = (uint64_t)rand_r(seed) << 33 | rand_r(seed);

	return rand_r(seed) % 3 ? bits >> (64 - most + rand_r(seed) % most) : 0;
}

static void any_wish_gives_a_geometry_that_can_run(void **state)
{
	const struct bench *bench = *state;
	struct offtrace_kernel *kernels[] = {fixture_kernel(bench->module, "spmd"),
					     fixture_kernel(bench->module, "no_loop"),
					     fixture_kernel(bench->module, "old_generic")};
	unsigned seed = 1;

	for (int i = 0; i < 100000; i++) {
		struct offtrace_launch launch = {.kernel = kernels[i % 3],
						 .teams = {random_bits(&seed, 32)},
						 .threads = {random_bits(&seed, 32)},
						 .trip_count = random_bits(&seed, 64)};

		plugin->plan_launch(bench->device, &launch);
		assert_in_range(launch.teams[0], 1, INT32_MAX);
		assert_in_range(launch.threads[0], 1, i % 3 == 2 ? 1024 : 128);
	}
}

static void expect_no_kernel(const struct bench *bench, const char *name, const char *reason)
{
	struct offtrace_kernel *kernel;

	assert_false(plugin->find_kernel(bench->module, &(struct offtrace_symbol){.name = name},
					 &kernel, &last_error));
	assert_null(last_error.call);
	assert_non_null(strstr(last_error.message, reason));
}

static void unusable_kernels_are_refused(void **state)
{
	expect_no_kernel(*state, "absent", "no such symbol");
	expect_no_kernel(*state, "unknown_mode", "execution mode 9");
	expect_no_kernel(*state, "cut", "kernel_environment is too short");
}

static void globals_are_found_by_name(void **state)
{
	const struct bench *bench = *state;
	uint64_t value = 0;
	void *address;
	size_t size;

	assert_true(plugin->find_global(bench->module, &(struct offtrace_symbol){.name = "answer"},
					&address, &size, &last_error));
	assert_int_equal(size, sizeof(value));
	assert_true(plugin->ops->copy_from_device(bench->device, NULL, &value, address, size,
						  &last_error));
	assert_int_equal(value, 42);
	assert_false(plugin->find_global(
		bench->module, &(struct offtrace_symbol){.name = "answer", .occurrence = 1},
		&address, &size, &last_error));
	assert_false(plugin->find_global(bench->module, &(struct offtrace_symbol){.name = "absent"},
					 &address, &size, &last_error));
	assert_null(last_error.call);
}

static void destructor_that_cannot_be_called_is_an_error(void **state)
{
	const struct bench *bench = *state;

	assert_false(plugin->run_destructors(bench->module, &last_error));
	assert_non_null(strstr(last_error.message, "lacks nvptx$device$fini"));
}

static void damaged_images_are_refused_or_read(void **state)
{
	const struct bench *bench = *state;
	const struct offtrace_image *sound = fixture_image();
	unsigned seed = 1;
	int refused = 0;

	for (int i = 0; i < 2000; i++) {
		size_t size = i % 4 ? sound->size : 1 + rand_r(&seed) % sound->size;
		unsigned char *bytes = memcpy(malloc(size), sound->bytes, size);
		struct offtrace_module *module;

		for (int change = 0; change < 40; change++)
			bytes[rand_r(&seed) % size] = rand_r(&seed);
		plugin->rate_image(0, &(struct offtrace_image){bytes, size}, &last_error);
		if (plugin->create_module(bench->device, &(struct offtrace_image){bytes, size},
					  &module, &last_error))
			assert_true(plugin->unload_image(module, &last_error));
		else
			refused++;
		free(bytes);
	}
	assert_in_range(refused, 1, 1999);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(both_header_forms_are_read),
		BENCH_TEST(device_is_described),
		BENCH_TEST(loopless_kernel_gets_a_thread_for_each_iteration),
		BENCH_TEST(old_generic_kernel_gets_a_warp_more),
		BENCH_TEST(bare_kernel_gets_what_it_asks),
		BENCH_TEST(any_wish_gives_a_geometry_that_can_run),
		BENCH_TEST(unusable_kernels_are_refused),
		BENCH_TEST(globals_are_found_by_name),
		BENCH_TEST(destructor_that_cannot_be_called_is_an_error),
		BENCH_TEST(damaged_images_are_refused_or_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
