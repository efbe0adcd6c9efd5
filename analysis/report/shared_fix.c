/*
 * A variable may be called `a` or `data`, so one fix does not show where it names it. Two do: where
 * each has its own variable.
 */
#include "analysis/report/shared_fix.h"

#include <string.h>

static const char *expression_of(const struct finding *finding)
{
	return finding->expression ?: finding->variable ?: "";
}

/* The length of the list item that begins with the finding's variable at `at` in its fix, or 0. */
static size_t item_length(const struct finding *finding, const char *at)
{
	const char *expression = expression_of(finding);
	const char before = at == finding->fix ? ' ' : at[-1];

	if (!*expression || !strchr(" (", before) || !g_str_has_prefix(at, expression))
		return 0;

	const char *end = at + strlen(expression);

	/* A fix may give a pointer its bounds. */
	if (*end == '[' && strchr(end, ']'))
		end = strchr(end, ']') + 1;
	/* A call's first argument is no list. */
	if (before == '(' && *end == ',')
		return 0;
	return strchr(" ),;", *end) ? (size_t)(end - at) : 0;
}

/* Is told what the other fix has where the first, at `offset`, has its variable. */
typedef void item_handler(size_t offset, const char *item, size_t length, void *context);

static bool compare_fixes(const struct finding *first, const struct finding *other,
			  item_handler *handle, void *context)
{
	const char *left = first->fix, *right = other->fix;

	if (!left || !right)
		return left == right;
	while (*left && *right) {
		const size_t own = item_length(first, left), others = item_length(other, right);

		if (own && others) {
			if (handle)
				handle((size_t)(left - first->fix), right, others, context);
			left += own;
			right += others;
		} else if (*left++ != *right++) {
			return false;
		}
	}
	return *left == *right;
}

bool fixes_agree(const struct finding *first, const struct finding *other)
{
	return compare_fixes(first, other, NULL, NULL);
}

/* `context` has, for each offset, the further items of the list that begins there, or NULL. */
static void add_item(size_t offset, const char *item, size_t length, void *context)
{
	GString **more = (GString **)context + offset;

	*more = *more ?: g_string_new(NULL);
	g_string_append_printf(*more, ", %.*s", (int)length, item);
}

char *shared_fix(const GPtrArray *findings)
{
	const struct finding *first = findings->pdata[0];

	if (!first->fix)
		return NULL;

	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree GString **more = g_new0(GString *, strlen(first->fix) + 1);
	GString *fix = g_string_new(first->fix);

	g_hash_table_add(seen, first->fix);
	FOR_EACH(const struct finding, other, findings)
		if (g_hash_table_add(seen, other->fix))
			compare_fixes(first, other, add_item, (void *)more);
	for (size_t offset = fix->len; offset--;) {
		if (!more[offset])
			continue;
		g_string_insert(fix, (gssize)(offset + item_length(first, first->fix + offset)),
				more[offset]->str);
		g_string_free(more[offset], true);
	}
	return g_string_free(fix, false);
}
