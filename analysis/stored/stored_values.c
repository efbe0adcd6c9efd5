#include "analysis/stored/stored_values.h"

#include <string.h>

/* Seven bits a byte, lowest first. */
void put_number(GByteArray *output, uint64_t number)
{
	do {
		const guint8 byte = (number & 0x7f) | (number > 0x7f) << 7;

		g_byte_array_append(output, &byte, 1);
	} while (number >>= 7);
}

uint64_t take_number(struct input *input)
{
	uint64_t number = 0;

	for (unsigned shift = 0; input->at < input->end && shift < 64; shift += 7) {
		const guint8 byte = (guint8)*input->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte <= 0x7f)
			break;
	}
	return number;
}

void put_text(GByteArray *output, const char *text)
{
	const size_t size = text ? strlen(text) + 1 : 0;

	put_number(output, size);
	g_byte_array_append(output, (const guint8 *)text, (guint)size);
}

const char *take_text(struct input *input)
{
	const uint64_t size = take_number(input);

	if (!size || size > (uint64_t)(input->end - input->at))
		return NULL;
	input->at += size;
	return input->at - size;
}

const char *take_constant(struct input *input)
{
	return g_intern_string(take_text(input));
}

void put_place(GByteArray *output, const struct place *place)
{
	put_number(output, place ? 1 + place->caller_count : 0);
	for (size_t i = 0; place && i <= place->caller_count; i++) {
		const struct place *frame = i ? &place->callers[i - 1] : place;

		put_text(output, frame->text);
		put_text(output, frame->file);
		put_text(output, frame->function);
		put_text(output, frame->object);
		put_number(output, frame->line);
	}
}

struct place *take_place(struct input *input)
{
	const size_t count = take_number(input);
	g_autofree struct place *frames = g_new0(struct place, count);

	if (!count)
		return NULL;
	for (struct place *frame = frames; frame < frames + count; frame++) {
		frame->text = take_text(input);
		frame->file = take_text(input);
		frame->function = take_text(input);
		frame->object = take_text(input);
		frame->line = (uint32_t)take_number(input);
	}
	frames->caller_count = (uint32_t)count - 1;
	frames->callers = frames + 1;
	return place_copy(frames);
}

/* JSON's own text cannot hold a name that is not UTF-8. */
/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
void put_json(GByteArray *output, const json_t *value)
{
	const char *key;
	json_t *member;

	put_number(output, json_typeof(value));
	put_number(output, json_is_integer(value)
				   ? (uint64_t)json_integer_value(value)
				   : json_array_size(value) + json_object_size(value));
	if (json_is_string(value))
		put_text(output, json_string_value(value));
	for (size_t i = 0; i < json_array_size(value); i++)
		put_json(output, json_array_get(value, i));
	json_object_foreach((json_t *)value, key, member)
	{
		put_text(output, key);
		put_json(output, member);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): as for put_json. */
json_t *take_json(struct input *input)
{
	const uint64_t type = take_number(input), number = take_number(input);

	if (type == JSON_INTEGER)
		return json_integer((json_int_t)number);
	if (type != JSON_ARRAY && type != JSON_OBJECT)
		return type == JSON_STRING ? json_string_nocheck(take_text(input)) : json_null();

	json_t *value = type == JSON_ARRAY ? json_array() : json_object();

	for (uint64_t i = 0; i < number; i++) {
		const char *key = type == JSON_OBJECT ? take_text(input) : NULL;

		if (key)
			json_object_set_new_nocheck(value, key, take_json(input));
		else
			json_array_append_new(value, take_json(input));
	}
	return value;
}

static void put_columns(GByteArray *output, const struct table *table)
{
	g_autoptr(GByteArray) columns = g_byte_array_new();

	for (const struct column *column = table->columns; column->key; column++) {
		put_text(columns, column->key);
		put_text(columns, column->title);
		put_number(columns, column->type);
		put_number(columns, column->merge);
	}
	put_number(output, columns->len);
	g_byte_array_append(output, columns->data, columns->len);
}

/* A table's columns are constants, so each list of them is made once and kept. */
static const struct column *take_columns(struct input *input)
{
	static GHashTable *known;
	const size_t size = take_number(input);
	g_autoptr(GBytes) bytes = g_bytes_new_static(input->at, size);
	struct input list = {input->at, input->at + size};

	input->at += size;
	known = known ?: g_hash_table_new(g_bytes_hash, g_bytes_equal);

	GArray *columns = g_hash_table_lookup(known, bytes);

	if (!columns) {
		columns = g_array_new(true, true, sizeof(struct column));
		g_hash_table_insert(known, g_bytes_new(list.at, size), columns);
		while (list.at < list.end) {
			struct column column = {.key = take_constant(&list)};

			column.title = take_constant(&list);
			column.type = (enum column_type)take_number(&list);
			column.merge = (enum column_merge)take_number(&list);
			g_array_append_val(columns, column);
		}
	}
	return (const struct column *)(void *)columns->data;
}

/* NOLINTNEXTLINE(misc-no-recursion): the analyses' code, not the trace, decides the depth. */
void put_table(GByteArray *output, const struct table *table)
{
	put_text(output, table ? table->key : NULL);
	if (!table)
		return;
	put_text(output, table->title);
	put_columns(output, table);
	put_number(output, table->rows->len);
	FOR_EACH(const struct row, row, table->rows) {
		for (const struct cell *cell = row->cells; cell < row->cells + table->column_count;
		     cell++) {
			put_number(output, cell->number);
			put_text(output, cell->text);
			put_place(output, cell->place);
			put_number(output, cell->is_blank);
		}
		put_number(output, row->is_minor);
		put_table(output, row->detail);
	}
}

struct table take_shape(struct input *input)
{
	struct table shape = {.key = take_constant(input)};

	if (shape.key) {
		shape.title = take_constant(input);
		shape.columns = take_columns(input);
	}
	return shape;
}

/* NOLINTNEXTLINE(misc-no-recursion): as for put_table. */
void take_rows(struct input *input, struct table *table)
{
	g_autofree struct cell *cells = g_new(struct cell, table->column_count);
	struct cell *const end = cells + table->column_count;

	for (uint64_t rows = take_number(input); rows; rows--) {
		for (struct cell *cell = cells; cell < end; cell++) {
			cell->number = take_number(input);
			cell->text = take_text(input);
			cell->place = take_place(input);
			cell->is_blank = take_number(input);
		}

		struct row *row = table_add_row(table, cells);

		for (const struct cell *cell = cells; cell < end; cell++)
			g_free((struct place *)cell->place);
		row->is_minor = take_number(input);
		take_table_into(input, &row->detail);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): as for put_table. */
void take_table_into(struct input *input, struct table **table)
{
	const struct table shape = take_shape(input);

	if (!shape.key)
		return;
	if (!*table)
		*table = table_new(shape.key, shape.title, shape.columns);
	take_rows(input, *table);
}
