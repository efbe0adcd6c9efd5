#include "src/cli/engine/use_places.h"

#include <string.h>

#include "src/cli/keeper/source_lines.h"

enum {
	FIELD_BEGIN,
	FIELD_END,
	FIELD_BIAS,
	FIELD_IMAGE,
	FIELD_BUILD,
	FIELD_PATH,
	FIELD_COUNT
};

struct code {
	guint64 begin, end, bias, image;
	char **fields;
};

struct use_places {
	GArray *codes;
	json_t *addresses; /* Each distinct one, by its key. */
	json_t *stacks;	   /* Lists of a use and its addresses. */
};

static void code_clear(void *code)
{
	g_strfreev(((struct code *)code)->fields);
}

struct use_places *use_places_new(void)
{
	const struct use_places places = {g_array_new(FALSE, FALSE, sizeof(struct code)),
					  json_object(), json_array()};

	g_array_set_clear_func(places.codes, code_clear);
	return g_memdup2(&places, sizeof(places));
}

void use_places_add_code(struct use_places *places, const char *message)
{
	char **fields = g_strsplit(message, " ", FIELD_COUNT);

	if (g_strv_length(fields) != FIELD_COUNT) {
		g_strfreev(fields);
		return;
	}

	const struct code code = {g_ascii_strtoull(fields[FIELD_BEGIN], NULL, 16),
				  g_ascii_strtoull(fields[FIELD_END], NULL, 16),
				  g_ascii_strtoull(fields[FIELD_BIAS], NULL, 16),
				  g_ascii_strtoull(fields[FIELD_IMAGE], NULL, 16), fields};

	g_array_append_val(places->codes, code);
}

static const struct code *code_at(const struct use_places *places, guint64 address)
{
	for (unsigned index = places->codes->len; index--;) {
		const struct code *code = &g_array_index(places->codes, struct code, index);

		if (address >= code->begin && address < code->end)
			return code;
	}
	return NULL;
}

/* Memcheck gives an address inside each instruction, and a place is the one after that. */
static json_t *address_in(struct use_places *places, const struct code *code, guint64 address)
{
	const guint64 after = code->image + address - code->bias + 1;
	const json_int_t offset = (json_int_t)after;
	const char *build = code->fields[FIELD_BUILD];
	g_autofree char *key = g_strdup_printf("%llx %s", offset, code->fields[FIELD_PATH]);

	if (!json_object_get(places->addresses, key))
		json_object_set_new(
			places->addresses, key,
			json_pack("{ss sI ss so*}", "object", code->fields[FIELD_PATH], "offset",
				  offset, "build", g_str_equal(build, "-") ? "" : build, "image",
				  code->image ? json_integer((json_int_t)code->image) : NULL));
	return json_object_get(places->addresses, key);
}

void use_places_add(struct use_places *places, json_t *use, const GArray *frames)
{
	json_t *stack = json_pack("[O]", use);

	for (unsigned index = 0; index < frames->len; index++) {
		const guint64 address = g_array_index(frames, guint64, index);
		const struct code *code = code_at(places, address);

		if (code && !object_is_systems(code->fields[FIELD_PATH]))
			json_array_append(stack, address_in(places, code, address));
		else if (code && json_array_size(stack) == 1 &&
			 strstr(code->fields[FIELD_PATH], "/libmpi"))
			json_object_set_new(use, "in_mpi", json_true());
	}
	json_array_append_new(places->stacks, stack);
}

/* The innermost with a line of the user's; or else the innermost. */
static json_t *choose_place(const json_t *stack)
{
	for (size_t index = 1; index < json_array_size(stack); index++) {
		json_t *place = json_array_get(stack, index);

		if (json_object_get(place, "line") &&
		    !source_is_systems(side_get_text(place, "file")))
			return place;
	}
	return json_array_get(stack, 1);
}

void use_places_finish(struct use_places *places)
{
	g_autoptr(json_t) list = json_array();

	for (void *each = json_object_iter(places->addresses); each;
	     each = json_object_iter_next(places->addresses, each))
		json_array_append(list, json_object_iter_value(each));
	source_lines_resolve(list);
	for (size_t index = 0; index < json_array_size(places->stacks); index++) {
		const json_t *stack = json_array_get(places->stacks, index);
		json_t *use = json_array_get(stack, 0);
		json_t *place = choose_place(stack);

		/* The program's only frame at its exit is the entry point. */
		if (place && (json_object_get(place, "line") ||
			      !g_str_equal(side_get_text(use, "how"), "exit")))
			json_object_set(use, "place", place);
	}
	json_decref(places->stacks);
	json_decref(places->addresses);
	g_array_unref(places->codes);
	g_free(places);
}
