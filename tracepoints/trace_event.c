#include "tracepoints/trace_event.h"

#include <inttypes.h>

/* The length of the UTF-8 sequence that starts here, or 0 if it is malformed (RFC 3629). */
static int sequence_length(const unsigned char *at)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const int length = __builtin_clz(~((uint32_t)at[0] << 24)); /* Its leading ones. */

	if (length < 2 || length > 4)
		return length == 0;

	uint32_t point = at[0] & (0x7fU >> length);

	for (int i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (at[i] & 0x3fU);
	}
	if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
		return 0;
	return length;
}

/* Returns how many bytes it took. */
static int add_character(struct text *text, const unsigned char *at)
{
	const int length = sequence_length(at);

	if (!length || *at < ' ' || *at == '"' || *at == '\\') {
		text_add(text, "\\u%04x", length ? *at : 0xfffdU);
		return 1;
	}
	for (int i = 0; i < length && text->length + 1 < text->capacity; i++)
		text->bytes[text->length++] = (char)at[i];
	return length;
}

void json_add_string(struct text *text, const char *string)
{
	const size_t end = text->length + JSON_LONGEST_STRING - sizeof("\\u0000\"");

	text_add(text, "\"");
	for (const unsigned char *at = (const unsigned char *)string; *at && text->length < end;)
		at += add_character(text, at);
	text_add(text, "\"");
}

static void add_flags(struct text *text, void (*describe)(struct text *, uint32_t), uint64_t flags)
{
	text_add(text, "\"");
	describe(text, (uint32_t)flags);
	text_add(text, "\"");
}

static void add_name(struct text *text, enum field_kind kind, uint64_t id,
		     const struct event_names *names)
{
	const char *name = id ? names->lookup(names->context, kind, (uint32_t)id) : NULL;

	json_add_string(text, name ? name : "");
}

static void add_number(struct text *text, const struct event_field *field, uint64_t value,
		       const struct event_names *names)
{
	switch (field->kind) {
	case FIELD_BOOL:
		text_add(text, "%s", value ? "true" : "false");
		break;
	case FIELD_ENUM:
		json_add_string(text, event_enum_label(field->values, value));
		break;
	case FIELD_I32:
		text_add(text, "%" PRId64, (int64_t)value);
		break;
	case FIELD_HEX:
		text_add(text, "\"0x%" PRIx64 "\"", value);
		break;
	case FIELD_MAP_TYPE:
		add_flags(text, text_add_map_type, value);
		break;
	case FIELD_REQUIRES:
		add_flags(text, text_add_requires, value);
		break;
	case FIELD_SITE:
	case FIELD_VARIABLE:
	case FIELD_ENTRY:
		add_name(text, field->kind, value, names);
		break;
	default:
		text_add(text, "%" PRIu64, value);
	}
}

void json_add_fields(struct text *text, const struct event *event, const struct event_names *names)
{
	const struct event_field *first = event_classes[event->type].fields();

	text_add(text, "{");
	for (const struct event_field *field = first; field->name; field++) {
		text_add(text, "%s\"%s\":", field == first ? "" : ",", field->name);
		if (field->kind == FIELD_STRING)
			json_add_string(text, event_field_string(event, field));
		else
			add_number(text, field, event_field_number(event, field), names);
	}
	text_add(text, "}");
}
