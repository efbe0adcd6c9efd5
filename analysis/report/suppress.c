#include "analysis/report/suppress.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "src/trace/failure.h"

#define MAX_FILE_SIZE (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct rule {
	char *id; /* Or "*". */
	GPatternSpec *pattern;
	/* A caller must match whole, or a rule for `grid` would hide all that init_grid maps. */
	GPatternSpec *caller;
};

static void rule_free(void *data)
{
	struct rule *rule = data;

	g_pattern_spec_free(rule->pattern);
	g_pattern_spec_free(rule->caller);
	g_free(rule->id);
	g_free(rule);
}

/* As in the sanitizers, a pattern matches anywhere unless ^ or $ ties it to an end. */
static struct rule compile(const char *id, const char *pattern)
{
	const bool at_start = pattern[0] == '^';
	const bool at_end = g_str_has_suffix(pattern, "$");
	g_autofree char *core = g_strndup(pattern + at_start, strlen(pattern) - at_start - at_end);
	g_autofree char *glob = g_strconcat(at_start ? "" : "*", core, at_end ? "" : "*", NULL);

	return (struct rule){g_strdup(id), g_pattern_spec_new(glob), g_pattern_spec_new(core)};
}

/* A comment begins with # at the start of the line or after a blank. */
static char *strip_comment(char *line)
{
	for (char *hash = line; (hash = strchr(hash, '#')); hash++) {
		if (hash == line || g_ascii_isspace(hash[-1])) {
			*hash = '\0';
			break;
		}
	}
	return g_strstrip(line);
}

static bool parse_line(GPtrArray *rules, char *line, const char *const *ids, GError **error)
{
	char *colon = strchr(line, ':');

	if (!colon || !*g_strchug(colon + 1))
		return fail_with(error, "'%.80s' is not id:pattern; write, say, mapping-leak:grid",
				 line);
	*colon = '\0';
	if (!g_strv_contains(ids, g_strchomp(line)) && !g_str_equal(line, "*"))
		return fail_with(
			error,
			"unknown finding id '%.80s'; use one that a report shows in [brackets]",
			line);

	const struct rule rule = compile(line, colon + 1);

	g_ptr_array_add(rules, g_memdup2(&rule, sizeof(rule)));
	return true;
}

/* Returns the text, or NULL. */
static char *read_text(const char *path, GError **error)
{
	g_autofree char *text = g_malloc0(MAX_FILE_SIZE + 2);
	FILE *file = fopen(path, "re");
	const size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
	const int failure = !file || ferror(file) ? errno : 0;

	if (file)
		(void)fclose(file);
	if (failure)
		fail_with(error, "cannot read the suppression file %s: %s", path,
			  g_strerror(failure));
	else if (size > MAX_FILE_SIZE)
		fail_with(error, "%s is over 1 MiB, too large for a suppression file", path);
	else if (!g_utf8_validate(text, (gssize)size, NULL))
		fail_with(error, "%s is not UTF-8 text; save the suppression file as UTF-8", path);
	else
		return g_steal_pointer(&text);
	return NULL;
}

GPtrArray *suppressions_load(const char *path, const char *const *ids, GError **error)
{
	g_autofree char *text = read_text(path, error);

	if (!text)
		return NULL;

	const size_t mark = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text + mark, G_REGEX_RAW, 0);
	g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(rule_free);

	for (unsigned i = 0; lines[i]; i++) {
		if (*strip_comment(lines[i]) && !parse_line(rules, lines[i], ids, error)) {
			g_prefix_error(error, "%s:%u: ", path, i + 1);
			return NULL;
		}
	}
	return g_steal_pointer(&rules);
}

static bool matches(const struct rule *rule, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text ?: "", -1);

	return g_pattern_spec_match_string(rule->pattern, valid);
}

static bool rule_matches(const struct rule *rule, const struct finding *finding)
{
	if (!g_str_equal(rule->id, "*") && !finding_is(finding, rule->id) &&
	    g_strcmp0(finding->former_id, rule->id) != 0)
		return false;
	FOR_EACH_ITEM(const struct location, location, finding->locations) {
		const struct place *at = location->place;

		if (matches(rule, at->text) || matches(rule, at->file) ||
		    matches(rule, at->function) || matches(rule, at->object) ||
		    place_is_called_from(at, rule->caller))
			return true;
	}
	return matches(rule, finding->variable) ||
	       (finding->expression && matches(rule, finding->expression));
}

static bool is_suppressed(const GPtrArray *rules, const struct finding *finding)
{
	FOR_EACH(const struct rule, rule, rules)
		if (rule_matches(rule, finding))
			return true;
	return false;
}

void suppressions_apply(const GPtrArray *rules, struct report *report)
{
	for (unsigned i = report->findings->len; i--;) {
		if (is_suppressed(rules, report->findings->pdata[i])) {
			g_ptr_array_remove_index(report->findings, i);
			report->suppressed++;
		}
	}
}
