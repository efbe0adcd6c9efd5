#ifndef OFFTRACE_UTIL_STRING_FIELD_H
#define OFFTRACE_UTIL_STRING_FIELD_H

#include <babeltrace2/babeltrace.h>

/* Babeltrace 2.0.4 reuses events, and an empty string's bytes are then those of an earlier one. */
static inline const char *string_field_text(const bt_field *field)
{
	return bt_field_string_get_length(field) ? bt_field_string_get_value(field) : "";
}

#endif
