#include "analysis/report/report.h"

#include <inttypes.h>

#include "analysis/util/words.h"

static void section_free(void *data)
{
	struct section *section = data;

	g_ptr_array_unref(section->notes);
	g_ptr_array_unref(section->tables);
	g_free(section);
}

static void process_summary_free(void *data)
{
	struct process_summary *process = data;

	g_free(process->label);
	g_free(process->host);
	g_free(process->program);
	g_free(process);
}

struct report *report_new(void)
{
	struct report *report = g_new0(struct report, 1);

	report->processes = g_ptr_array_new_with_free_func(process_summary_free);
	report->is_complete = true;
	report->drafts = json_object();
	report->caveats = g_ptr_array_new_with_free_func(g_free);
	report->unchecked = g_ptr_array_new_with_free_func(g_free);
	report->hints = g_ptr_array_new_with_free_func(g_free);
	report->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
	report->sections = g_ptr_array_new_with_free_func(section_free);
	report->findings_by_cause = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return report;
}

void report_free(struct report *report)
{
	g_ptr_array_unref(report->caveats);
	g_ptr_array_unref(report->hints);
	g_ptr_array_unref(report->unchecked);
	g_ptr_array_unref(report->findings);
	g_ptr_array_unref(report->sections);
	g_hash_table_unref(report->findings_by_cause);
	g_ptr_array_unref(report->processes);
	json_decref(report->picture);
	json_decref(report->drafts);
	g_free(report->command);
	g_free(report->failure);
	g_free(report);
}

static char *cause_key(const struct finding *finding)
{
	GString *key = g_string_new(NULL);

	g_string_printf(key, "%s %d %" PRIu64 " %s", finding->id, finding->severity, finding->cause,
			finding->variable ?: "");
	FOR_EACH_ITEM(const struct location, location, finding->locations)
		place_append_key(location->place, key);
	return g_string_free(key, false);
}

static bool has_link(const struct finding *finding, const struct link *wanted)
{
	FOR_EACH_ITEM(const struct link, link, finding->links)
		if (link->relation == wanted->relation && g_str_equal(link->id, wanted->id) &&
		    !g_strcmp0(link->variable, wanted->variable))
			return true;
	return false;
}

/* One rank may have met effects that another has not. */
static void merge_finding(struct finding *finding, const struct finding *other)
{
	finding_add_up(finding, other);
	FOR_EACH_ITEM(const struct link, link, other->links)
		if (link->relation == RELATION_EFFECT && !has_link(finding, link))
			finding_link(finding, link->relation, link->id, link->variable,
				     link->place);
}

void report_add_finding(struct report *report, struct finding *finding)
{
	if (finding->is_outside_part) {
		finding_free(finding);
		return;
	}

	char *key = cause_key(finding);
	struct finding *earlier = g_hash_table_lookup(report->findings_by_cause, key);

	if (earlier) {
		merge_finding(earlier, finding);
		finding_free(finding);
		g_free(key);
	} else {
		g_hash_table_insert(report->findings_by_cause, key, finding);
		g_ptr_array_add(report->findings, finding);
	}
}

struct section *report_section(struct report *report, const char *key, const char *title)
{
	FOR_EACH(struct section, section, report->sections)
		if (g_str_equal(section->key, key))
			return section;

	struct section *section = g_new0(struct section, 1);

	*section = (struct section){key, title, g_ptr_array_new_with_free_func(g_free),
				    g_ptr_array_new_with_free_func((GDestroyNotify)table_free)};
	g_ptr_array_add(report->sections, section);
	return section;
}

struct table *section_table(struct section *section, const char *key, const char *title,
			    const struct column *columns)
{
	FOR_EACH(struct table, table, section->tables)
		if (g_str_equal(table->key, key))
			return table;

	struct table *table = table_new(key, title, columns);

	g_ptr_array_add(section->tables, table);
	return table;
}

struct table *report_table(const struct report *report, const char *section_key, const char *key)
{
	FOR_EACH(const struct section, section, report->sections)
		FOR_EACH(struct table, table, section->tables)
			if (g_str_equal(section->key, section_key) && g_str_equal(table->key, key))
				return table;
	return NULL;
}

static void add_once(GPtrArray *sentences, char *sentence)
{
	if (g_ptr_array_find_with_equal_func(sentences, sentence, g_str_equal, NULL))
		g_free(sentence);
	else
		g_ptr_array_add(sentences, sentence);
}

void section_add_note(struct section *section, const char *format, ...)
{
	add_once(section->notes, FORMAT_ARGUMENTS(format));
}

void report_add_caveat(struct report *report, const char *format, ...)
{
	add_once(report->caveats, FORMAT_ARGUMENTS(format));
}

void report_add_loss(struct report *report, const char *format, ...)
{
	report->is_complete = false;
	add_once(report->caveats, FORMAT_ARGUMENTS(format));
}

void report_add_unchecked(struct report *report, const char *format, ...)
{
	add_once(report->unchecked, FORMAT_ARGUMENTS(format));
}

void report_add_hint(struct report *report, const char *format, ...)
{
	add_once(report->hints, FORMAT_ARGUMENTS(format));
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;

	return COMPARE(first->severity, second->severity)
		       ?: COMPARE(second->nanoseconds, first->nanoseconds)
		       ?: COMPARE(second->bytes, first->bytes);
}

static int compare_processes(const void *a, const void *b)
{
	const struct process_summary *first = *(struct process_summary *const *)a;
	const struct process_summary *second = *(struct process_summary *const *)b;

	return COMPARE(first->rank, second->rank) ?: COMPARE(first->index, second->index);
}

void report_sort_processes(GPtrArray *processes)
{
	unsigned kept = 1;

	g_ptr_array_sort(processes, compare_processes);
	for (unsigned i = 1; i < processes->len; i++)
		if (processes->pdata[i] != processes->pdata[kept - 1])
			processes->pdata[kept++] = processes->pdata[i];
	g_ptr_array_set_size(processes, (int)kept);
}

static int compare_sentences(const void *a, const void *b)
{
	return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}

void report_sort_sentences(struct report *report)
{
	g_ptr_array_sort(report->caveats, compare_sentences);
	g_ptr_array_sort(report->hints, compare_sentences);
}

void report_rebase_times(struct report *report)
{
	FOR_EACH(const struct section, section, report->sections)
		FOR_EACH(struct table, table, section->tables)
			table_rebase_times(table, report->start);
	FOR_EACH(struct finding, finding, report->findings)
		table_rebase_times(finding->detail, report->start);
}

void report_sort_findings(struct report *report)
{
	g_hash_table_remove_all(report->findings_by_cause);
	g_ptr_array_sort(report->findings, compare_findings);
	FOR_EACH(struct finding, finding, report->findings)
		report_sort_processes(finding->processes);
}

size_t report_count_findings(const struct report *report, enum severity severity)
{
	size_t count = 0;

	FOR_EACH(struct finding, finding, report->findings)
		count += finding->severity == severity;
	return count;
}

bool report_is_clean(const struct report *report)
{
	return report->is_complete && !report_count_findings(report, SEVERITY_ERROR) &&
	       !report_count_findings(report, SEVERITY_WARNING);
}
