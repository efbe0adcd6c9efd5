/* From the options as typed to the sizes of the buffers, on nodes of any size. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "src/cli/launch/options.h"
#include "src/lttng/buffers.h"

#define MOST_CPUS 1024

static struct settings parse(gboolean flight_recorder, const char *ring_size, const char *max_size)
{
	const struct setting_options typed = {.flight_recorder = flight_recorder,
					      .ring_size = (char *)ring_size,
					      .max_size = (char *)max_size};
	struct settings settings;

	assert_true(settings_parse(&settings, &typed, NULL));
	return settings;
}

static guint64 size_of(struct ring_shape shape)
{
	assert_int_equal(__builtin_popcountll(shape.packet_size), 1);
	assert_int_equal(__builtin_popcountll(shape.packets), 1);
	assert_true(shape.packets >= 4 && shape.packet_size >= 16 * KIB);
	return shape.packets * shape.packet_size;
}

static struct buffers plan(const struct settings *settings, unsigned int cpus, guint64 room)
{
	const struct budget budget = {.limit = settings->max_size ?: 2 * KIB * MIB};

	return buffers_plan(settings, &budget, cpus, room);
}

static void sizes_read_as_dd_reads_them(G_GNUC_UNUSED void **state)
{
	assert_int_equal(parse(FALSE, NULL, "600000").max_size, 600000);
	assert_int_equal(parse(FALSE, NULL, "512k").max_size, 512 * KIB);
	assert_int_equal(parse(FALSE, NULL, "1.5M").max_size, 3 * MIB / 2);
	assert_int_equal(parse(FALSE, NULL, "2MiB").max_size, 2 * MIB);
	assert_int_equal(parse(FALSE, NULL, "3GB").max_size, 3000000000);

	const struct settings flight = parse(TRUE, NULL, "4M");

	assert_int_equal(plan(&flight, 2, G_MAXUINT64).flight_size, 4 * MIB);
}

static void each_stream_has_room_for_several_parts(G_GNUC_UNUSED void **state)
{
	const struct settings settings = parse(FALSE, NULL, "64M");
	const struct settings unbounded = parse(FALSE, NULL, "None");

	for (unsigned int cpus = 1; cpus <= 256; cpus++) {
		struct buffers buffers = plan(&settings, cpus, G_MAXUINT64);

		assert_in_range(buffers.part_size, buffers.steps.packet_size, 8 * MIB / cpus);
		assert_int_equal(plan(&unbounded, cpus, G_MAXUINT64).part_size, 0);
	}
}

static void a_large_node_gets_less_for_each_cpu(G_GNUC_UNUSED void **state)
{
	const struct settings settings = parse(FALSE, NULL, NULL);

	for (unsigned int cpus = 1; cpus <= MOST_CPUS; cpus++) {
		struct buffers buffers = plan(&settings, cpus, G_MAXUINT64);

		assert_in_range(size_of(buffers.steps), MIB, MAX(MIB, 256 * MIB / cpus));
		assert_true(size_of(buffers.lifecycle) < size_of(buffers.steps));
	}
}

static void a_flight_recorder_keeps_to_its_size(G_GNUC_UNUSED void **state)
{
	const struct settings settings = parse(TRUE, NULL, NULL);

	for (unsigned int cpus = 1; cpus <= 256; cpus++) {
		struct buffers buffers = plan(&settings, cpus, G_MAXUINT64);

		assert_in_range(cpus * (size_of(buffers.lifecycle) + size_of(buffers.steps)),
				16 * MIB, 32 * MIB);
	}
}

static void buffers_fit_the_room_that_there_is(G_GNUC_UNUSED void **state)
{
	const struct settings settings = parse(FALSE, NULL, NULL);

	for (unsigned int cpus = 1; cpus <= 256; cpus++) {
		struct buffers buffers = plan(&settings, cpus, 64 * MIB);

		assert_in_range(buffers_total_size(&buffers), 16 * MIB, 64 * MIB);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_read_as_dd_reads_them),
		cmocka_unit_test(each_stream_has_room_for_several_parts),
		cmocka_unit_test(a_large_node_gets_less_for_each_cpu),
		cmocka_unit_test(a_flight_recorder_keeps_to_its_size),
		cmocka_unit_test(buffers_fit_the_room_that_there_is),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
