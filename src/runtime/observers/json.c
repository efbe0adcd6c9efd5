#include "src/runtime/observers/json.h"

#include <inttypes.h>

#include "src/runtime/observers/output.h"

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

static void add_number(struct text *text, const struct event_field *field, uint64_t value)
{
	struct text words = TEXT_ON_STACK(JSON_LONGEST_STRING);

	switch (field->kind) {
	case FIELD_BOOL:
		text_add(text, "%s", value ? "true" : "false");
		break;
	case FIELD_I32:
		text_add(text, "%" PRId64, (int64_t)value);
		break;
	case FIELD_ENUM:
	case FIELD_HEX:
	case FIELD_MAP_TYPE:
	case FIELD_REQUIRES:
		text_add_number(&words, field, value, &runtime_names);
		json_add_string(text, words.bytes);
		break;
	case FIELD_SITE:
	case FIELD_VARIABLE:
	case FIELD_ENTRY:
		json_add_string(text,
				runtime_names.lookup(NULL, field->kind, (uint32_t)value) ?: "");
		break;
	default:
		text_add(text, "%" PRIu64, value);
	}
}

void json_add_fields(struct text *text, const struct event *event)
{
	const struct event_field *first = event_classes[event->type].fields();

	text_add(text, "{");
	for (const struct event_field *field = first; field->name; field++) {
		text_add(text, "%s\"%s\":", field == first ? "" : ",", field->name);
		if (field->kind == FIELD_STRING)
			json_add_string(text, event_field_string(event, field));
		else
			add_number(text, field, event_field_number(event, field));
	}
	text_add(text, "}");
}
