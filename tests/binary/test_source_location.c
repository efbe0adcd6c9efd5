#include <stdio.h>
#include <string.h>

#include "src/binary/source_location.h"
#include "tests/harness/random.h"
#include "tests/harness/unit.h"

typedef bool parser(struct source_location *location, const char *string);

static void assert_reads(parser *parse, const char *string, const char *expected)
{
	struct source_location at;
	char found[256];

	assert_true(parse(&at, string));
	snprintf(found, sizeof(found), "%.*s|%.*s|%u|%u", (int)at.name.length, at.name.bytes,
		 (int)at.file.length, at.file.bytes, at.line, at.column);
	assert_string_equal(found, expected);
}

TEST(constructs)
{
	assert_reads(source_location_of_construct, ";/a b/x.c;main;12;3;;", "main|/a b/x.c|12|3");
	assert_reads(source_location_of_construct, ";odd;name.c;f;1;2;;", "f|odd;name.c|1|2");
	assert_reads(source_location_of_construct, ";unknown;unknown;0;0;;", "||0|0");
}

TEST(variables_of_clang_and_flang)
{
	assert_reads(source_location_of_variable, ";v->x[0:n];x.c;4;9;;", "v->x[0:n]|x.c|4|9");
	assert_reads(source_location_of_variable, ";s.f;odd;name.c;4;9;;", "s.f|odd;name.c|4|9");
	assert_reads(source_location_of_variable, ";s.f;x.c;4;9;;", "s.f|x.c|4|9");
	assert_reads(source_location_of_variable, ";src/x.F90;a%b(1:n);4;9;;",
		     "a%b(1:n)|src/x.F90|4|9");
	assert_reads(source_location_of_variable, ";unknown;x.c;4;9;;", "unknown|x.c|4|9");
}

TEST(other_forms_are_refused)
{
	const char *const strings[] = {"",
				       ";",
				       ";;",
				       ";;;",
				       "x.c;f;1;2;;",
				       ";x.c;f;1;2",
				       ";f;1;2;;",
				       ";x.c;f;-1;2;;",
				       ";x.c;f;;2;;",
				       ";x.c;f;99999999999;2;;"};
	struct source_location at;

	for (size_t i = 0; i < sizeof(strings) / sizeof(*strings); i++) {
		assert_false(source_location_of_construct(&at, strings[i]));
		assert_false(source_location_of_variable(&at, strings[i]));
	}
}

static void assert_inside(struct span span, const char *string)
{
	assert_true(span.bytes >= string && span.bytes + span.length <= string + strlen(string));
}

/* On the heap and at its exact size, so that a sanitizer sees any step outside. */
static char *random_string(void)
{
	static const char *const pieces[] = {";",     ";",	 ";;", "1", ";7;2;;",
					     "x.f90", "unknown", ".",  "/"};
	char string[128] = ";";
	char *end = string + random_below(2);

	for (uint64_t count = random_below(9); count; count--)
		end = stpcpy(end, pieces[random_below(sizeof(pieces) / sizeof(*pieces))]);
	return strdup(string);
}

TEST(random_strings_give_parts_of_themselves)
{
	parser *const parsers[] = {source_location_of_construct, source_location_of_variable};
	size_t accepted = 0;

	for (size_t round = 0; round < 100000; round++) {
		char *string = random_string();
		struct source_location at;

		if (parsers[round % 2](&at, string)) {
			assert_inside(at.name, string);
			assert_inside(at.file, string);
			accepted++;
		}
		free(string);
	}
	assert_true(accepted > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(constructs),
		cmocka_unit_test(variables_of_clang_and_flang),
		cmocka_unit_test(other_forms_are_refused),
		cmocka_unit_test(random_strings_give_parts_of_themselves),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
