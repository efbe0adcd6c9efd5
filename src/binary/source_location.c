#include "src/binary/source_location.h"

#include <string.h>
#include <strings.h>

#include "src/util/fortran.h"

/* Takes the part after the last semicolon off `rest`. */
static bool take_last(struct span *rest, struct span *part)
{
	const char *semicolon = memrchr(rest->bytes, ';', rest->length);

	if (!semicolon)
		return false;
	*part = (struct span){semicolon + 1, (size_t)(rest->bytes + rest->length - semicolon - 1)};
	rest->length -= part->length + 1;
	return true;
}

static bool take_number(struct span *rest, uint32_t *number)
{
	const size_t most_digits = 9;
	struct span digits;

	if (!take_last(rest, &digits) || !digits.length || digits.length > most_digits)
		return false;
	*number = 0;
	for (size_t i = 0; i < digits.length; i++) {
		if (digits.bytes[i] < '0' || digits.bytes[i] > '9')
			return false;
		*number = *number * 10 + (uint32_t)(digits.bytes[i] - '0');
	}
	return true;
}

/* Reads from the right, since a file's name may hold semicolons. Leaves the two names. */
static bool take_position(struct source_location *location, const char *string, struct span *names)
{
	const size_t length = strlen(string);

	if (length < 3 || string[0] != ';' || strcmp(string + length - 2, ";;") != 0)
		return false;
	*names = (struct span){string + 1, length - 3};
	return take_number(names, &location->column) && take_number(names, &location->line);
}

static bool span_is(struct span span, const char *word)
{
	return span.length == strlen(word) && !strncasecmp(span.bytes, word, span.length);
}

static void drop_unknown(struct source_location *location)
{
	if (span_is(location->file, "unknown"))
		location->file.length = 0;
	if ((!location->line || location->is_fortran) && span_is(location->name, "unknown"))
		location->name.length = 0;
}

bool source_location_of_construct(struct source_location *location, const char *string)
{
	location->is_fortran = false;
	location->line_without_file = 0;
	if (!take_position(location, string, &location->file) ||
	    !take_last(&location->file, &location->name))
		return false;
	/* Flang 22 gives this for every file, so only the debug information knows which. */
	if (span_is(location->file, "FIRModule")) {
		location->line_without_file = location->line;
		location->line = 0;
	}
	drop_unknown(location);
	return true;
}

/* A C expression such as `s.f` can end like a Fortran file, but then a file's name follows it. */
static bool is_in_flang_order(const struct source_location *location)
{
	return !memchr(location->name.bytes, '.', location->name.length) &&
	       !memchr(location->name.bytes, '/', location->name.length) &&
	       source_is_fortran(location->file.bytes, location->file.length);
}

bool source_location_of_variable(struct source_location *location, const char *string)
{
	struct span names;

	if (!take_position(location, string, &names))
		return false;
	location->file = names;
	if (!take_last(&location->file, &location->name))
		return false;
	if (!is_in_flang_order(location)) {
		const size_t length = strcspn(names.bytes, ";");

		location->name = (struct span){names.bytes, length};
		location->file = (struct span){names.bytes + length + 1, names.length - length - 1};
	}
	location->is_fortran = source_is_fortran(location->file.bytes, location->file.length);
	drop_unknown(location);
	return true;
}
