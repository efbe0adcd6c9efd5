#include "tracepoints/trace_event.h"

#include <inttypes.h>

/* The length of the UTF-8 sequence that starts here, or 0 if it is malformed (RFC 3629). */
static int decode(const unsigned char *at, uint32_t *point)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const int length = __builtin_clz(~((uint32_t)at[0] << 24)); /* Its leading ones. */

	*point = at[0] & (0x7fU >> length);
	if (length < 2 || length > 4)
		return length == 0;
	for (int i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		*point = *point << 6 | (at[i] & 0x3fU);
	}
	if (*point < smallest[length] || *point > 0x10ffff ||
	    (*point >= 0xd800 && *point <= 0xdfff))
		return 0;
	return length;
}

/* Returns how many bytes it took. No control character is left that could steer a terminal. */
static int add_character(struct text *text, const unsigned char *at)
{
	uint32_t point;
	const int length = decode(at, &point);

	if (!length || point < ' ' || point == '"' || point == '\\' ||
	    (point >= 0x7f && point <= 0x9f)) {
		text_add(text, "\\u%04x", length ? point : 0xfffdU);
		return length ? length : 1;
	}
	for (int i = 0; i < length && text->length + 1 < text->capacity; i++)
		text->bytes[text->length++] = (char)at[i];
	return length;
}

static void add_string_within(struct text *text, const char *string, size_t room)
{
	const size_t end = text->length + room - sizeof("\\u0000\"");

	text_add(text, "\"");
	for (const unsigned char *at = (const unsigned char *)string; *at && text->length < end;)
		at += add_character(text, at);
	text_add(text, "\"");
}

void trace_event_add_string(struct text *text, const char *string)
{
	add_string_within(text, string, trace_event_string_room(string));
}

static void add_field_string(struct text *text, const char *string)
{
	add_string_within(text, string, TRACE_EVENT_FIELD_ROOM);
}

/* In integers, because the program's locale may have a decimal comma. */
static void add_microseconds(struct text *text, const char *key, uint64_t nanoseconds)
{
	text_add(text, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000,
		 nanoseconds % 1000);
}

void trace_event_begin(struct text *text, const struct trace_event *event)
{
	text_add(text, "{\"ph\":\"%c\",\"pid\":%" PRIu32, event->phase, event->pid);
	if (event->track)
		text_add(text, ",\"tid\":%" PRIu32, event->track);
	if (event->phase != 'M')
		add_microseconds(text, "ts", event->time);
	if (event->phase == 'X')
		add_microseconds(text, "dur", event->duration);
	if (event->category)
		text_add(text, ",\"cat\":\"%s\"", event->category);
	if (event->name) {
		text_add(text, ",\"name\":");
		add_string_within(text, event->name,
				  event->name_room ? event->name_room
						   : trace_event_string_room(event->name));
	}
}

static void add_name(struct text *text, enum field_kind kind, uint64_t id,
		     const struct event_names *names)
{
	const char *name = id ? names->lookup(names->context, kind, (uint32_t)id) : NULL;

	add_field_string(text, name ? name : "");
}

static void add_number(struct text *text, const struct event_field *field, uint64_t value,
		       const struct event_names *names)
{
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
		text_add(text, "\"");
		text_add_number(text, field, value, names);
		text_add(text, "\"");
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

void trace_event_add_fields(struct text *text, const struct event *event,
			    const struct event_names *names)
{
	const struct event_field *first = event_classes[event->type].fields();

	text_add(text, ",\"args\":{");
	for (const struct event_field *field = first; field->name; field++) {
		text_add(text, "%s\"%s\":", field == first ? "" : ",", field->name);
		if (field->kind == FIELD_STRING)
			add_field_string(text, event_field_string(event, field));
		else
			add_number(text, field, event_field_number(event, field), names);
	}
	text_add(text, "}");
}
