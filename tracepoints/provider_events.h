/* The LTTng-UST form of each event. LTTng includes this file several times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER omptarget

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tracepoints/provider_events.h"

#if !defined(OFFTRACE_PROVIDER_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define OFFTRACE_PROVIDER_EVENTS_H

#include <lttng/tracepoint.h>

#include "tracepoints/events.h"

/* clang-format off */
#define UST_DECIMAL(kind, name) lttng_ust_field_integer(FIELD_TYPE_##kind, name, event->name)
#define UST_HEXADECIMAL(kind, name) lttng_ust_field_integer_hex(FIELD_TYPE_##kind, name, event->name)
#define UST_TEXT(kind, name) lttng_ust_field_string(name, event->name ? event->name : "")

#define UST_FORM_BOOL UST_DECIMAL
#define UST_FORM_I32 UST_DECIMAL
#define UST_FORM_U32 UST_DECIMAL
#define UST_FORM_U64 UST_DECIMAL
#define UST_FORM_HEX UST_HEXADECIMAL
#define UST_FORM_BYTES UST_DECIMAL
#define UST_FORM_DURATION UST_DECIMAL
#define UST_FORM_MAP_TYPE UST_HEXADECIMAL
#define UST_FORM_REQUIRES UST_HEXADECIMAL
#define UST_FORM_SITE UST_DECIMAL
#define UST_FORM_VARIABLE UST_DECIMAL
#define UST_FORM_ENTRY UST_DECIMAL
#define UST_FORM_STRING UST_TEXT

#define UST_FIELD(kind, name) UST_FORM_##kind(kind, name)
#define UST_ENUM_FIELD(enumeration, name) \
	lttng_ust_field_enum(omptarget, enumeration, uint8_t, name, event->name)

#define UST_VALUE(prefix, label) lttng_ust_field_enum_value(#label, prefix##_##label)
#define UST_ENUM(name) \
	LTTNG_UST_TRACEPOINT_ENUM(omptarget, name, LTTNG_UST_TP_ENUM_VALUES(VALUES_##name(UST_VALUE)))

#define UST_EVENT(name, level, text) \
	LTTNG_UST_TRACEPOINT_EVENT(omptarget, name, \
		LTTNG_UST_TP_ARGS(const struct event_##name *, event), \
		LTTNG_UST_TP_FIELDS( \
			lttng_ust_field_integer(uint32_t, pid, event->header.pid) \
			lttng_ust_field_integer(uint32_t, tid, event->header.tid) \
			FIELDS_##name(UST_FIELD, UST_ENUM_FIELD))) \
	LTTNG_UST_TRACEPOINT_LOGLEVEL(omptarget, name, LEVEL_##level)

ALL_ENUMS(UST_ENUM)
ALL_EVENTS(UST_EVENT)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
