#include "tracepoints/event_text.h"

#include <inttypes.h>
#include <string.h>

struct bit_name {
	uint32_t bit;
	const char *name;
};

static bool add_bit_names(struct text *text, uint32_t bits, const struct bit_name *names)
{
	bool any = false;

	for (; names->name; names++) {
		if (bits & names->bit) {
			text_add(text, "%s%s", any ? ", " : "", names->name);
			any = true;
		}
	}
	return any;
}

const char *text_add_map_type(struct text *text, uint32_t type)
{
	static const struct bit_name modifiers[] = {
		{MAP_IMPLICIT, "implicit"}, {MAP_ALWAYS, "always"},  {MAP_CLOSE, "close"},
		{MAP_PRESENT, "present"},   {MAP_HOLD, "ompx_hold"}, {0, NULL},
	};
	static const char *const motions[] = {"alloc", "to", "from", "tofrom"};

	if (add_bit_names(text, type, modifiers))
		text_add(text, ", ");
	text_add(text, "%s", type & MAP_DELETE ? "delete" : motions[type & (MAP_TO | MAP_FROM)]);
	return text->bytes;
}

const char *text_add_requires(struct text *text, uint32_t flags)
{
	static const struct bit_name clauses[] = {
		{REQUIRES_REVERSE_OFFLOAD, "reverse_offload"},
		{REQUIRES_UNIFIED_ADDRESS, "unified_address"},
		{REQUIRES_UNIFIED_SHARED_MEMORY, "unified_shared_memory"},
		{REQUIRES_DYNAMIC_ALLOCATORS, "dynamic_allocators"},
		{0, NULL},
	};

	if (!add_bit_names(text, flags, clauses))
		text_add(text, "nothing");
	return text->bytes;
}

static void add_name(struct text *text, enum field_kind kind, uint32_t id,
		     const struct event_names *names)
{
	const char *name = id ? names->lookup(names->context, kind, id) : "?";

	if (name)
		text_add_escaped(text, name);
	else
		text_add(text, "#%" PRIu32, id);
}

void text_add_number(struct text *text, const struct event_field *field, uint64_t value,
		     const struct event_names *names)
{
	switch (field->kind) {
	case FIELD_BOOL:
		text_add(text, "%s", value ? "yes" : "no");
		break;
	case FIELD_ENUM:
		text_add(text, "%s", event_enum_label(field->values, value));
		break;
	case FIELD_I32:
		text_add(text, "%" PRId64, (int64_t)value);
		break;
	case FIELD_HEX:
		text_add(text, "0x%" PRIx64, value);
		break;
	case FIELD_BYTES:
		text_add_bytes(text, value);
		break;
	case FIELD_DURATION:
		text_add_duration(text, value);
		break;
	case FIELD_MAP_TYPE:
		text_add_map_type(text, (uint32_t)value);
		break;
	case FIELD_REQUIRES:
		text_add_requires(text, (uint32_t)value);
		break;
	case FIELD_SITE:
	case FIELD_VARIABLE:
	case FIELD_ENTRY:
		add_name(text, field->kind, (uint32_t)value, names);
		break;
	default:
		text_add(text, "%" PRIu64, value);
	}
}

/* The field that the placeholder at `brace` names. A unit test sees to it that there is one. */
static const struct event_field *placeholder_field(const struct event *event, const char *brace)
{
	const size_t length = strcspn(brace + 1, ":}");
	const struct event_field *field = event_classes[event->type].fields();

	while (strncmp(field->name, brace + 1, length) != 0 || field->name[length])
		field++;
	return field;
}

static bool is_blank(const struct event *event, const struct event_field *field)
{
	if (field->kind == FIELD_STRING)
		return !*event_field_string(event, field);
	return !event_field_number(event, field);
}

/* Returns the placeholder's closing brace. */
static const char *add_placeholder(struct text *text, const struct event *event, const char *brace,
				   const struct event_names *names)
{
	const struct event_field *field = placeholder_field(event, brace);
	const char *end = strchr(brace, '}');

	if (end[-1] == ':')
		return end;
	if (field->kind == FIELD_STRING)
		text_add_escaped(text, event_field_string(event, field));
	else
		text_add_number(text, field, event_field_number(event, field), names);
	return end;
}

void text_add_event(struct text *text, const struct event *event, const struct event_names *names)
{
	for (const char *at = event_classes[event->type].text; *at; at++) {
		const size_t plain = strcspn(at, "[]{");

		if (plain) {
			text_add(text, "%.*s", (int)plain, at);
			at += plain - 1;
		} else if (*at == '{') {
			at = add_placeholder(text, event, at, names);
		} else if (*at == '[' &&
			   is_blank(event, placeholder_field(event, strchr(at, '{')))) {
			at = strchr(at, ']');
		}
	}
}
