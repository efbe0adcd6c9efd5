/* The tables that describe the events to code that handles all of them alike. */
#include "tracepoints/events.h"

#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* clang-format off */
#define DEFINE_LABEL(prefix, label) #label,
#define DEFINE_LABELS(name) \
	static const char *const labels_##name[] = {VALUES_##name(DEFINE_LABEL)}; \
	const struct event_enum event_enum_##name = {labels_##name, LENGTH(labels_##name)};
ALL_ENUMS(DEFINE_LABELS)

/* A field's macro is not told its event, so each table is in a function that names the type. */
#define DESCRIBE(name, kind, values) \
	{#name, kind, offsetof(this_event, name), sizeof(((this_event *)0)->name), values},
#define DESCRIBE_FIELD(kind, name) DESCRIBE(name, FIELD_##kind, NULL)
#define DESCRIBE_ENUM(enumeration, name) DESCRIBE(name, FIELD_ENUM, &event_enum_##enumeration)
#define DEFINE_FIELDS(name, level, text) \
	static const struct event_field *fields_##name(void) \
	{ \
		typedef struct event_##name this_event __attribute__((unused)); \
		static const struct event_field fields[] = { \
			FIELDS_##name(DESCRIBE_FIELD, DESCRIBE_ENUM) {0}}; \
		return fields; \
	}
ALL_EVENTS(DEFINE_FIELDS)

#define DEFINE_CLASS(name, level, text) {#name, LEVEL_##level, text, fields_##name},
const struct event_class event_classes[EVENT_TYPE_COUNT] = {ALL_EVENTS(DEFINE_CLASS)};
/* clang-format on */

const char *event_enum_label(const struct event_enum *values, uint64_t value)
{
	return value < values->count ? values->labels[value] : "?";
}

uint64_t event_field_number(const struct event *event, const struct event_field *field)
{
	uint64_t value = 0;

	memcpy(&value, (const char *)event + field->offset, field->size);
	return field->kind == FIELD_I32 ? (uint64_t)(int64_t)(int32_t)value : value;
}

const char *event_field_string(const struct event *event, const struct event_field *field)
{
	const char *value;

	memcpy(&value, (const char *)event + field->offset, sizeof(value));
	return value ? value : "";
}
