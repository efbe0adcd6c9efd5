/* Packets in which writers died at random points of an event, while others wrote on. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "src/lttng/torn.h"

#define SEEDS 2000
#define THREADS 4
#define EVENTS 60
#define FIRST_TIME 0x1FFFFF000 /* So that the low 32 bits wrap within the packet. */

#define INTEGER(bits, name) "\t\tinteger { size = " #bits "; align = 8; } _" #name ";\n"
#define EVENT(id, stream, fields) \
	"event {\n\tid = " #id ";\n\tstream_id = " #stream ";\n\tfields := struct {\n" fields \
	"\t};\n};\n"

/* clang-format off */
static const char metadata[] =
	EVENT(1, 0, INTEGER(32, tid) INTEGER(64, value))
	EVENT(2, 0, INTEGER(32, tid) "\t\tstring _name;\n" INTEGER(64, value))
	EVENT(1, 1, INTEGER(8, of_another_channel));
/* clang-format on */

struct sample {
	GByteArray *bytes;
	GByteArray *finished; /* The events that were committed. */
	GArray *dead;
	struct ring_packet packet;
	struct packet_header header;
};

static GByteArray *make_event(GRand *random, guint32 thread, guint64 time)
{
	GByteArray *event = g_byte_array_new();
	const guint16 id = g_rand_int_range(random, 1, 3);
	const char *name = &"a variable's name"[g_rand_int_range(random, 0, 16)];
	const guint64 value = g_rand_int(random);

	g_byte_array_append(event, (const void *)&id, sizeof(id));
	g_byte_array_append(event, (const void *)&time, sizeof(guint32));
	g_byte_array_append(event, (const void *)&thread, sizeof(thread));
	if (id == 2)
		g_byte_array_append(event, (const void *)name, strlen(name) + 1);
	return g_byte_array_append(event, (const void *)&value, sizeof(value));
}

/* The unwritten part of an event holds what was there before: nothing, or anything. */
static void tear(GRand *random, GByteArray *event, guint32 thread, struct sample *sample)
{
	gboolean first_lap = g_rand_boolean(random);

	for (guint at = g_rand_int_range(random, 0, (gint32)event->len); at < event->len; at++)
		event->data[at] = first_lap ? 0 : g_rand_int(random);
	g_array_append_val(sample->dead, thread);
	if (!sample->packet.uncommitted)
		sample->packet.whole = sample->bytes->len;
	sample->packet.uncommitted += event->len;
}

static struct sample make_sample(GRand *random)
{
	struct sample sample = {g_byte_array_new(), g_byte_array_new(),
				g_array_new(FALSE, FALSE, sizeof(guint32)),
				.header = {.begin_time = FIRST_TIME, .end_time = FIRST_TIME}};
	guint32 dead = 0; /* Threads die in the order of their numbers. */

	g_byte_array_append(sample.bytes, (const void *)&sample.header, sizeof(sample.header));
	for (int i = 0; i < EVENTS; i++) {
		gboolean dies =
			i == EVENTS / 3 || (dead == 1 && !g_rand_int_range(random, 0, EVENTS));
		guint32 thread =
			dies ? ++dead : g_rand_int_range(random, (gint32)dead, THREADS) + 1U;

		sample.header.end_time += g_rand_int_range(random, 100, 300);

		g_autoptr(GByteArray) event =
			make_event(random, 70000 + thread, sample.header.end_time);

		if (dies)
			tear(random, event, 70000 + thread, &sample);
		else
			g_byte_array_append(sample.finished, event->data, event->len);
		g_byte_array_append(sample.bytes, event->data, event->len);
	}
	sample.packet.bytes = sample.bytes->data;
	sample.packet.size = sample.bytes->len;
	return sample;
}

static void sample_clear(const struct sample *sample)
{
	g_byte_array_unref(sample->bytes);
	g_byte_array_unref(sample->finished);
	g_array_unref(sample->dead);
}

/* Returns whether the recovery was certain, in which case it must be exact. */
static gboolean check_recovery(guint32 seed, const char *layouts)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GByteArray) events = g_byte_array_new();
	const struct sample sample = make_sample(random);
	const struct torn_packet torn = {sample.packet,		 0,	  FIRST_TIME,
					 sample.header.end_time, layouts, sample.dead};
	const gboolean certain = torn_packet_recover(&torn, events).is_certain;

	if (certain) {
		assert_int_equal(events->len, sample.finished->len);
		assert_memory_equal(events->data, sample.finished->data, events->len);
	}
	assert_true(events->len <= sample.finished->len);
	sample_clear(&sample);
	return certain;
}

static void what_is_called_whole_is_exactly_the_finished_events(G_GNUC_UNUSED void **state)
{
	unsigned int certain = 0;

	for (guint32 seed = 0; seed < SEEDS; seed++)
		certain += check_recovery(seed, metadata);
	assert_in_range(certain, SEEDS * 4 / 5, SEEDS);
}

static void unknown_layouts_are_a_loss(G_GNUC_UNUSED void **state)
{
	assert_false(check_recovery(0, ""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_is_called_whole_is_exactly_the_finished_events),
		cmocka_unit_test(unknown_layouts_are_a_loss),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
