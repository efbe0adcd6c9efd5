#include "analysis/decode/decoder.h"

#include <glib.h>
#include <string.h>

#include "src/util/string_field.h"

#define PREFIX EVENT_PROVIDER ":"
#define MAX_FIELDS 32

enum source_kind {
	SOURCE_UNSIGNED,
	SOURCE_SIGNED,
	SOURCE_STRING,
};

struct move {
	enum source_kind kind;
	uint32_t index, offset, size;
	uint64_t largest;
};

struct decoder {
	const bt_event_class *class;
	union any_event blank;
	size_t move_count;
	struct move moves[MAX_FIELDS];
};

enum event_type event_class_type(const bt_event_class *class)
{
	const char *name = bt_event_class_get_name(class);
	enum event_type type = 0;

	if (!name || !g_str_has_prefix(name, PREFIX))
		return EVENT_TYPE_COUNT;
	while (type < EVENT_TYPE_COUNT &&
	       !g_str_equal(event_classes[type].name, name + strlen(PREFIX)))
		type++;
	return type;
}

static bool find_source_kind(const bt_field_class *class, const struct event_field *field,
			     enum source_kind *kind)
{
	const bt_field_class_type type = bt_field_class_get_type(class);

	if (field->kind == FIELD_STRING) {
		*kind = SOURCE_STRING;
		return type == BT_FIELD_CLASS_TYPE_STRING;
	}
	*kind = bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER) ? SOURCE_SIGNED
										 : SOURCE_UNSIGNED;
	return bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER);
}

static void add_field(struct decoder *decoder, const bt_field_class *payload,
		      const struct event_field *field)
{
	static const char *const empty = "";
	struct move move = {
		.offset = field->offset,
		.size = field->size,
		.largest = field->kind == FIELD_ENUM ? field->values->count - 1 : UINT64_MAX,
	};

	if (field->kind == FIELD_STRING)
		memcpy((char *)&decoder->blank + field->offset, &empty, sizeof(empty));
	for (; move.index < bt_field_class_structure_get_member_count(payload); move.index++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(payload, move.index);

		if (g_str_equal(bt_field_class_structure_member_get_name(member), field->name) &&
		    find_source_kind(
			    bt_field_class_structure_member_borrow_field_class_const(member), field,
			    &move.kind)) {
			g_assert(decoder->move_count < MAX_FIELDS);
			decoder->moves[decoder->move_count++] = move;
			return;
		}
	}
}

struct decoder *decoder_new(const bt_event_class *class)
{
	static const struct event_field ids[] = {
		{"pid", FIELD_U32, offsetof(struct event, pid), sizeof(uint32_t), NULL},
		{"tid", FIELD_U32, offsetof(struct event, tid), sizeof(uint32_t), NULL},
	};
	const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(class);
	const enum event_type type = payload ? event_class_type(class) : EVENT_TYPE_COUNT;
	struct decoder *decoder = g_new0(struct decoder, 1);

	/* The class's address is the decoder's key, so it must not be used again. */
	bt_event_class_get_ref(class);
	decoder->class = class;
	decoder->blank.header.type = type;
	if (type == EVENT_TYPE_COUNT)
		return decoder;
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
		add_field(decoder, payload, &ids[i]);
	for (const struct event_field *field = event_classes[type].fields(); field->name; field++)
		add_field(decoder, payload, field);
	return decoder;
}

void decoder_free(void *decoder)
{
	bt_event_class_put_ref(((struct decoder *)decoder)->class);
	g_free(decoder);
}

static uint64_t read_field(const bt_field *field, enum source_kind kind)
{
	if (kind == SOURCE_UNSIGNED)
		return bt_field_integer_unsigned_get_value(field);
	if (kind == SOURCE_SIGNED)
		return (uint64_t)bt_field_integer_signed_get_value(field);
	return (uintptr_t)string_field_text(field);
}

static void store(char *at, uint64_t value, size_t size)
{
	const uint32_t half = (uint32_t)value;

	if (size == sizeof(value))
		memcpy(at, &value, sizeof(value));
	else if (size == sizeof(half))
		memcpy(at, &half, sizeof(half));
	else
		*at = (char)value;
}

enum decoding decoder_decode(const struct decoder *decoder, const bt_event *source,
			     union any_event *event)
{
	if (decoder->blank.header.type == EVENT_TYPE_COUNT)
		return DECODING_FOREIGN;

	const bt_field *payload = bt_event_borrow_payload_field_const(source);
	const struct move *end = decoder->moves + decoder->move_count;

	*event = decoder->blank;
	for (const struct move *move = decoder->moves; move < end; move++) {
		const uint64_t value = read_field(
			bt_field_structure_borrow_member_field_by_index_const(payload, move->index),
			move->kind);

		if (value > move->largest)
			return DECODING_UNKNOWN_VALUE;
		store((char *)event + move->offset, value, move->size);
	}
	return DECODING_DONE;
}
