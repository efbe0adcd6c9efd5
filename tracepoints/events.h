/*
 * Every event, defined once. The structs here, the LTTng provider, the decoder's field tables and
 * the text form are all expanded from the lists in events/:
 *
 *   EVENT(name, LEVEL, "text")   an event; event_text.h explains the text
 *   FIELDS_name(F, E)            its fields: F(KIND, field), or E(enumeration, field)
 *   VALUES_enumeration(V)        V(PREFIX, label) makes the constant PREFIX_label
 *
 * Names and values are a released interface: add events, fields and last values, and change none.
 */
#ifndef OFFTRACE_EVENTS_H
#define OFFTRACE_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tracepoints/events/blocks.h"
#include "tracepoints/events/check.h"
#include "tracepoints/events/construct.h"
#include "tracepoints/events/init.h"
#include "tracepoints/events/map.h"
#include "tracepoints/events/observe.h"
#include "tracepoints/events/process.h"
#include "tracepoints/events/register.h"
#include "tracepoints/events/symbols.h"
#include "tracepoints/flags.h"

/* Raised when a reader of the last version would misread a trace. */
#define TRACE_FORMAT_VERSION 1

#define EVENT_PROVIDER "omptarget"

/* clang-format off */
#define ALL_ENUMS(X) \
	ENUMS_PROCESS(X) ENUMS_REGISTER(X) ENUMS_INIT(X) ENUMS_CONSTRUCT(X) ENUMS_MAP(X) \
	ENUMS_SYMBOLS(X) ENUMS_CHECK(X) ENUMS_BLOCKS(X) ENUMS_OBSERVE(X)
#define ALL_EVENTS(X) \
	EVENTS_PROCESS(X) EVENTS_REGISTER(X) EVENTS_INIT(X) EVENTS_CONSTRUCT(X) EVENTS_MAP(X) \
	EVENTS_SYMBOLS(X) EVENTS_CHECK(X) EVENTS_BLOCKS(X) EVENTS_OBSERVE(X)
/* clang-format on */

/* How often an event comes. The values are LTTng's log levels INFO, DEBUG_FUNCTION, DEBUG_LINE. */
enum event_level {
	LEVEL_LIFECYCLE = 6,
	LEVEL_CONSTRUCT = 12,
	LEVEL_ARGUMENT = 13,
};

enum field_kind {
	FIELD_BOOL,
	FIELD_ENUM,
	FIELD_I32,
	FIELD_U32,
	FIELD_U64,
	FIELD_HEX,
	FIELD_BYTES,
	FIELD_DURATION, /* Nanoseconds. */
	FIELD_MAP_TYPE, /* enum map_type_bit */
	FIELD_REQUIRES, /* enum requires_bit */
	FIELD_SITE,	/* The id of a site event: a place in the program. */
	FIELD_VARIABLE, /* The id of a site event: a clause's expression. */
	FIELD_ENTRY,	/* The id of an entry event. */
	FIELD_STRING,	/* NULL reads as "". */
};

#define FIELD_TYPE_BOOL uint8_t
#define FIELD_TYPE_I32 int32_t
#define FIELD_TYPE_U32 uint32_t
#define FIELD_TYPE_U64 uint64_t
#define FIELD_TYPE_HEX uint64_t
#define FIELD_TYPE_BYTES uint64_t
#define FIELD_TYPE_DURATION uint64_t
#define FIELD_TYPE_MAP_TYPE uint32_t
#define FIELD_TYPE_REQUIRES uint32_t
#define FIELD_TYPE_SITE uint32_t
#define FIELD_TYPE_VARIABLE uint32_t
#define FIELD_TYPE_ENTRY uint32_t
#define FIELD_TYPE_STRING const char *

/* clang-format off */
#define DECLARE_VALUE(prefix, label) prefix##_##label,
#define DECLARE_ENUM(name) enum name { VALUES_##name(DECLARE_VALUE) };
ALL_ENUMS(DECLARE_ENUM)

#define DECLARE_EVENT_TYPE(name, level, text) EVENT_##name,
enum event_type { ALL_EVENTS(DECLARE_EVENT_TYPE) EVENT_TYPE_COUNT };
/* clang-format on */

/* The ids are fields, not LTTng contexts, so that any recording has them, and for less. */
struct event {
	enum event_type type;
	uint32_t pid;
	uint32_t tid;
};

/* clang-format off */
#define DECLARE_FIELD(kind, name) FIELD_TYPE_##kind name;
#define DECLARE_ENUM_FIELD(enumeration, name) uint8_t name;
#define DECLARE_EVENT(name, level, text) \
	struct event_##name { struct event header; FIELDS_##name(DECLARE_FIELD, DECLARE_ENUM_FIELD) };
ALL_EVENTS(DECLARE_EVENT)

#define DECLARE_MEMBER(name, level, text) struct event_##name name;
union any_event { struct event header; ALL_EVENTS(DECLARE_MEMBER) };
/* clang-format on */

/* The whole event, given its header. */
#define EVENT_AS(name, header) ((const struct event_##name *)(const void *)(header))

struct event_enum {
	const char *const *labels;
	size_t count;
};

struct event_field {
	const char *name;
	enum field_kind kind;
	size_t offset; /* From the header. */
	size_t size;
	const struct event_enum *values; /* For FIELD_ENUM. */
};

struct event_class {
	const char *name; /* Without the provider. */
	enum event_level level;
	const char *text;
	/* Without pid and tid. A field without a name ends the array. */
	const struct event_field *(*fields)(void);
};

extern const struct event_class event_classes[EVENT_TYPE_COUNT];

#define DECLARE_LABELS(name) extern const struct event_enum event_enum_##name;
ALL_ENUMS(DECLARE_LABELS)

/* A trace may hold a value that this version lacks: its label is "?". */
const char *event_enum_label(const struct event_enum *values, uint64_t value);
#define ENUM_LABEL(name, value) event_enum_label(&event_enum_##name, (value))

/* Any field but a string, with FIELD_I32 sign-extended. */
uint64_t event_field_number(const struct event *event, const struct event_field *field);
const char *event_field_string(const struct event *event, const struct event_field *field);

#endif
