#include <string.h>

#include "tests/harness/unit.h"
#include "tracepoints/event_text.h"

static const char *lookup(void *context, enum field_kind kind, uint32_t id)
{
	(void)context;
	if (id != 1)
		return NULL;
	return kind == FIELD_VARIABLE ? "v->x[0:n]" : "solver.c:21";
}

static const struct event_names names = {lookup, NULL};

static void assert_text(const struct event *event, const char *expected)
{
	struct text text = TEXT_ON_STACK(256);

	text_add_event(&text, event, &names);
	assert_string_equal(text.bytes, expected);
}

static bool has_field(const struct event_class *class, const char *name, size_t length)
{
	for (const struct event_field *field = class->fields(); field->name; field++) {
		if (strlen(field->name) == length && !strncmp(field->name, name, length))
			return true;
	}
	return false;
}

TEST(every_placeholder_names_a_field)
{
	for (size_t type = 0; type < EVENT_TYPE_COUNT; type++) {
		const struct event_class *class = &event_classes[type];

		for (const char *at = class->text; (at = strchr(at, '{')); at++) {
			if (!has_field(class, at + 1, strcspn(at + 1, ":}")))
				fail_msg("%s: %s", class->name, at);
		}
	}
}

TEST(every_optional_part_has_a_test_and_an_end)
{
	for (size_t type = 0; type < EVENT_TYPE_COUNT; type++) {
		for (const char *at = event_classes[type].text; (at = strchr(at, '[')); at++) {
			const char *end = strpbrk(at + 1, "[]");

			assert_true(end && *end == ']');
			assert_non_null(memchr(at, '{', (size_t)(end - at)));
		}
	}
}

TEST(optional_parts_follow_their_field)
{
	struct event_construct_begin event = {.header.type = EVENT_construct_begin, .device = -1};

	assert_text(&event.header, "target on device -1");
	event.nowait = true;
	event.site = 1;
	assert_text(&event.header, "target nowait on device -1 at solver.c:21");
	event.site = 7;
	event.kind = 200;
	assert_text(&event.header, "? nowait on device -1 at #7");
}

TEST(a_skipped_copy_says_why)
{
	const struct event_map_enter event = {.header.type = EVENT_map_enter,
					      .mapping = 3,
					      .variable = 1,
					      .type = MAP_TO | MAP_PRESENT,
					      .change = CHANGE_incremented,
					      .count = 2,
					      .copy = COPY_already_present};

	assert_text(
		&event.header,
		"map(present, to: v->x[0:n]) finds mapping 3: incremented, count 2; copy: already_present");
}

TEST(control_bytes_stay_text)
{
	struct text text = TEXT_ON_STACK(64);

	text_add_escaped(&text, "a\033[2J\n\302\233\303\251");
	assert_string_equal(text.bytes, "a\\x1b[2J\\x0a\\xc2\\x9b\303\251");
}

TEST(a_full_text_is_cut_and_terminated)
{
	struct text text = TEXT_ON_STACK(8);

	text_add(&text, "%s", "12345");
	text_add_escaped(&text, "67890");
	text_add(&text, "more");
	assert_string_equal(text.bytes, "1234567");
	assert_int_equal(text.length, 7);
}

TEST(quantities_round_into_the_next_unit)
{
	struct text text = TEXT_ON_STACK(128);
	const uint64_t sizes[] = {999, 1000, 999949, 999950, UINT64_MAX};

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		text_add_bytes(&text, sizes[i]);
		text_add(&text, "|");
	}
	text_add_duration(&text, 7200000000000);
	assert_string_equal(text.bytes, "999 B|1.0 kB|999.9 kB|1.0 MB|18.4 EB|7200.0 s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_placeholder_names_a_field),
		cmocka_unit_test(every_optional_part_has_a_test_and_an_end),
		cmocka_unit_test(optional_parts_follow_their_field),
		cmocka_unit_test(a_skipped_copy_says_why),
		cmocka_unit_test(control_bytes_stay_text),
		cmocka_unit_test(a_full_text_is_cut_and_terminated),
		cmocka_unit_test(quantities_round_into_the_next_unit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
