#include "analysis/report/draft.h"

#include <string.h>

#include "src/util/numbers.h"

static uint64_t number_at(const json_t *array, size_t index)
{
	return (uint64_t)json_integer_value(json_array_get(array, index));
}

static void join_numbers(json_t *numbers, const json_t *other, char rule)
{
	for (size_t i = 0; i < json_array_size(numbers); i++) {
		const uint64_t a = number_at(numbers, i), b = number_at(other, i);

		json_integer_set(json_array_get(numbers, i),
				 (json_int_t)(rule == '+'   ? add_capped(a, b)
					      : rule == '|' ? a | b
							    : MAX(a, b)));
	}
}

static void join_processes(json_t *draft, const json_t *processes, unsigned first)
{
	if (!json_object_get(draft, "processes"))
		json_object_set_new(draft, "processes", json_array());

	json_t *list = json_object_get(draft, "processes");

	for (size_t i = 0; i < json_array_size(processes); i++) {
		const uint64_t index = first + number_at(processes, i);

		if (!json_array_size(list) || number_at(list, json_array_size(list) - 1) != index)
			json_array_append_new(list, json_integer((json_int_t)index));
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
void draft_add(json_t *draft, json_t *other, unsigned first_process)
{
	const char *key;
	json_t *value;

	json_object_foreach(other, key, value)
	{
		json_t *own = json_object_get(draft, key);

		if (json_is_object(value)) {
			if (!own)
				json_object_set_new_nocheck(draft, key, own = json_object());
			draft_add(own, value, first_process);
		} else if (json_is_array(value) && g_str_equal(key, "processes")) {
			join_processes(draft, value, first_process);
		} else if (!own) {
			json_object_set_nocheck(draft, key, value);
		} else if (json_is_integer(json_array_get(own, 0)) && *key && strchr("+|>", *key)) {
			join_numbers(own, value, *key);
		}
	}
}

json_t *draft_numbers(const uint64_t *numbers, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, json_integer((json_int_t)numbers[i]));
	return array;
}

uint64_t draft_number(const json_t *draft, const char *key, size_t index)
{
	return number_at(json_object_get(draft, key), index);
}

json_t *draft_text(const char *text)
{
	return text ? json_string_nocheck(text) : json_null();
}

const char *draft_text_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index));
}

static json_t *draft_frame(const struct place *place)
{
	return json_pack("[o o o o I]", draft_text(place->text), draft_text(place->file),
			 draft_text(place->function), draft_text(place->object),
			 (json_int_t)place->line);
}

json_t *draft_place(const struct place *place)
{
	if (!place)
		return json_null();

	json_t *frames = json_pack("[o]", draft_frame(place));

	for (size_t i = 0; i < place->caller_count; i++)
		json_array_append_new(frames, draft_frame(&place->callers[i]));
	return frames;
}

struct place *draft_to_place(const json_t *place)
{
	const size_t count = json_array_size(place);
	g_autofree struct place *frames = g_new(struct place, count);

	for (size_t i = 0; i < count; i++) {
		const json_t *frame = json_array_get(place, i);

		frames[i] =
			(struct place){draft_text_at(frame, 0) ?: "", draft_text_at(frame, 1) ?: "",
				       draft_text_at(frame, 2) ?: "", draft_text_at(frame, 3) ?: "",
				       .line = (uint32_t)number_at(frame, 4)};
	}
	if (!count)
		return NULL;
	frames->caller_count = (uint32_t)count - 1;
	frames->callers = frames + 1;
	return place_copy(frames);
}
