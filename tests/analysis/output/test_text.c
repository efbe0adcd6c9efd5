/* What the text format folds away, and how it says so. The reports are made by hand. */
#include "tests/analysis/script.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/output/format.h"

#define PLACE(text, function, line) \
	{ \
		text, "", function, "", line, 0, NULL \
	}

static const struct place callers[] = {PLACE("vector.h:30", "resize", 30),
				       PLACE("solver.cpp:41", "solve", 41),
				       PLACE("app+0x10", "run", 0), PLACE("main.cpp:9", "main", 9)};
static const struct place other_callers[] = {PLACE("vector.h:30", "resize", 30),
					     PLACE("output.cpp:7", "write", 7)};

static struct place allocator_from(const struct place *stack, uint32_t count)
{
	return (struct place){"field.hpp:12", "", "allocate", "", 12, count, stack};
}

static int make_report(void **state)
{
	struct report *report = report_new();

	report->totals.events = report->start = 1;
	*state = report;
	return 0;
}

static int free_report(void **state)
{
	report_free(*state);
	return 0;
}

static struct finding *add_finding(struct report *report, const char *id, enum severity severity,
				   unsigned line)
{
	struct finding *finding = finding_new_empty(id, severity);

	finding->place = g_strdup_printf("a.c:%u", line);
	finding->message = g_strdup("wrong");
	finding_set_fix(finding, "mend it");
	g_ptr_array_add(report->findings, finding);
	return finding;
}

static char *text_of(const struct report *report, struct options options)
{
	char *text;
	size_t size;

	options.output = open_memstream(&text, &size);
	text_format.write(report, &options);
	assert_int_equal(fclose(options.output), 0);
	return text;
}

static void assert_times(const struct report *report, struct options options, const char *part,
			 unsigned times)
{
	char *text = text_of(report, options);
	g_auto(GStrv) pieces = g_strsplit(text, part, 0);

	if (g_strv_length(pieces) != times + 1)
		fail_msg("'%s' is not %u times in\n%s", part, times, text);
	free(text);
}

static const struct options by_default, with_all = {.all = true}, with_only = {.is_chosen = true};

static void test_callers_follow_their_location(void **state)
{
	const struct place place = allocator_from(callers, G_N_ELEMENTS(callers));

	finding_add_location(add_finding(*state, "leak", SEVERITY_WARNING, 1), &place,
			     g_strdup("mapped here"));
	assert_times(*state, by_default,
		     "  field.hpp:12  mapped here\n    from vector.h:30\n    from solver.cpp:41\n"
		     "    from app+0x10 in run\n  fix: ",
		     1);
	assert_times(*state, by_default, "0 notes; --all adds the rest of 1 finding\n", 1);
	assert_times(*state, with_all, "in run\n    from main.cpp:9 in main\n  fix: ", 1);
	assert_times(*state, with_all, "--all", 0);
}

static void test_many_locations_of_one_role_are_counted(void **state)
{
	struct finding *finding = add_finding(*state, "leak", SEVERITY_WARNING, 1);

	for (unsigned i = 0; i < 10; i++)
		finding_add_location(finding, &callers[i % 2],
				     g_strdup(i < 9 ? "entered" : "left"));
	assert_times(*state, by_default, "entered\n", 3);
	assert_times(*state, by_default, "  and at 6 more places\n  solver.cpp:41  left\n", 1);
	assert_times(*state, with_all, "entered\n", 9);
}

static void test_no_alarm_is_left_out_without_a_word(void **state)
{
	for (unsigned line = 1; line <= 20; line++)
		add_finding(*state, "overrun", SEVERITY_ERROR, line);
	add_finding(*state, "leak", SEVERITY_WARNING, 1);
	assert_times(*state, by_default, "error[overrun] a.c:", 8);
	assert_times(*state, by_default, "\nerror[overrun]: 12 more with --all\n", 1);
	assert_times(*state, by_default, "warning[leak] a.c:1: wrong\n  fix: ", 1);
	assert_times(*state, by_default, "fix: ", 4);
	assert_times(
		*state, by_default,
		"\n20 errors, 1 warning, 0 notes; --all adds 12 errors and the rest of 5 findings\n",
		1);
	assert_times(*state, with_all, "fix: ", 21);
}

static void test_many_notes_for_one_line_are_one(void **state)
{
	for (unsigned i = 0; i < 33; i++)
		add_finding(*state, i < 30 ? "round-trip" : "unused", SEVERITY_NOTE, 1);
	add_finding(*state, "round-trip", SEVERITY_NOTE, 2);
	add_finding(*state, "unused", SEVERITY_NOTE, 2);
	add_finding(*state, "unused", SEVERITY_NOTE, 3)->is_minor = true;
	assert_times(*state, by_default, "a.c:1", 1);
	assert_times(*state, by_default, "it\n  also at this line: round-trip (29), unused (3)\n",
		     1);
	assert_times(*state, by_default, "a.c:2: wrong\n  fix: ", 2);
	assert_times(*state, by_default, "36 notes; --all adds 33 notes\n", 1);
	assert_times(*state, with_all, "fix: ", 36);
}

static struct table *add_table(struct report *report, const char *section)
{
	static const struct column columns[] = {{"name", "name", COLUMN_TEXT, MERGE_KEY},
						{"place", "at", COLUMN_PLACE, MERGE_KEY},
						{0}};
	struct table *table =
		section_table(report_section(report, section, "Section"), "rows", "Rows", columns);

	for (unsigned i = 0; i < 9; i++) {
		struct row *row = TABLE_ADD(table, CELL_TEXT("outer"), CELL_BLANK);

		row->detail = table_new("detail", NULL, columns);
		TABLE_ADD(row->detail, CELL_TEXT("inner"), CELL_BLANK);
	}
	table_fold_after(table, 7);
	return table;
}

static void test_a_table_shows_its_top_unless_it_was_asked_for(void **state)
{
	add_table(*state, "transfers");
	assert_times(*state, by_default, "Rows (5 of 9)\n", 1);
	assert_times(*state, by_default, "outer", 5);
	assert_times(*state, by_default, "inner", 0);
	assert_times(*state, by_default, "; --all adds 13 table rows\n", 1);
	assert_times(*state, with_only, "inner", 7);
	assert_times(*state, with_all, "inner", 9);
}

static void test_the_post_mortem_keeps_its_details(void **state)
{
	add_table(*state, "postmortem");
	assert_times(*state, by_default, "inner", 7);
}

static void test_rows_of_one_line_are_told_apart_by_a_caller(void **state)
{
	const struct place places[] = {allocator_from(callers, G_N_ELEMENTS(callers)),
				       allocator_from(other_callers, G_N_ELEMENTS(other_callers))};
	struct table *table = add_table(*state, "lifetimes");

	for (unsigned i = 0; i < G_N_ELEMENTS(places); i++)
		((struct row *)table->rows->pdata[i])->cells[1] =
			(struct cell){.place = place_copy(&places[i])};
	assert_times(*state, by_default, "  field.hpp:12 from solver.cpp:41\n", 1);
	assert_times(*state, by_default, "  field.hpp:12 from output.cpp:7\n", 1);
	assert_times(*state, with_all, "field.hpp:12\n    from vector.h:30 in resize\n", 2);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_report, free_report)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(test_callers_follow_their_location),
		TEST(test_many_locations_of_one_role_are_counted),
		TEST(test_no_alarm_is_left_out_without_a_word),
		TEST(test_many_notes_for_one_line_are_one),
		TEST(test_a_table_shows_its_top_unless_it_was_asked_for),
		TEST(test_the_post_mortem_keeps_its_details),
		TEST(test_rows_of_one_line_are_told_apart_by_a_caller),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
