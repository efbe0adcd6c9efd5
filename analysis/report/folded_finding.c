#include "analysis/report/folded_finding.h"

#include <string.h>

#include "analysis/report/report.h"
#include "analysis/report/shared_fix.h"
#include "analysis/util/words.h"

/* Beyond this, a part's lines are only in its row of the table. */
#define MOST_LOCATIONS 20
#define HEADLINE_NAMES 3
#define SHOWN_ROWS 10

/* A location of the folded finding, and the parts that have it. */
struct story_step {
	const struct location *location; /* The first such part's. */
	const struct finding *owner;	 /* The only such part, or NULL. */
	bool roles_differ;
};

static bool places_equal(const struct place *a, const struct place *b)
{
	g_autoptr(GString) first = g_string_new(NULL);
	g_autoptr(GString) second = g_string_new(NULL);

	place_append_key(a, first);
	place_append_key(b, second);
	return g_string_equal(first, second);
}

/* The step's index, or the story's length. */
static unsigned find_step(const GArray *story, const struct location *location)
{
	unsigned index = 0;

	for (; index < story->len; index++) {
		const struct location *known =
			g_array_index(story, struct story_step, index).location;

		if (g_str_equal(known->shared_role ?: known->role,
				location->shared_role ?: location->role) &&
		    places_equal(known->place, location->place))
			break;
	}
	return index;
}

/* Goes backwards, so that a new step comes before the known one that follows it in this part. */
static void add_steps(GArray *story, const struct finding *part)
{
	const bool has_room = story->len < MOST_LOCATIONS;
	unsigned next = story->len;

	for (unsigned i = part->locations->len; i--;) {
		const struct location *location =
			&g_array_index(part->locations, struct location, i);
		const unsigned index = find_step(story, location);

		if (index < story->len) {
			struct story_step *step = &g_array_index(story, struct story_step, index);

			step->owner = step->owner == part ? part : NULL;
			step->roles_differ |= !g_str_equal(step->location->role, location->role);
			next = MIN(next, index);
		} else if (has_room) {
			g_array_insert_vals(story, next,
					    &(struct story_step){location, part, false}, 1);
		}
	}
}

/* "8.0 kB", or "800.0 kB to 2.4 MB". */
#define SIZE_TEXT(finding) size_text(&TEXT_ON_STACK(80), finding)
static const char *size_text(struct text *text, const struct finding *finding)
{
	if (finding->smallest != finding->largest)
		text_add(text, "%s to ", BYTES_TEXT(finding->smallest));
	text_add(text, "%s", BYTES_TEXT(finding->largest));
	return text->bytes;
}

/* A step that one part has to itself says which that is, where the parts are different data. */
static char *step_role(const struct story_step *step, bool names_data)
{
	const struct location *location = step->location;
	const struct finding *owner = step->owner;

	if (step->roles_differ)
		return g_strdup(location->shared_role);
	if (!owner || !names_data || location->shared_role || !owner->variable)
		return g_strdup(location->role);
	if (!owner->largest)
		return strstr(location->role, owner->variable) && strlen(owner->variable) > 2
			       ? g_strdup(location->role)
			       : g_strdup_printf("%s: %s", location->role, owner->variable);
	return g_strdup_printf("%s: %s (%s)", location->role, owner->variable, SIZE_TEXT(owner));
}

/* The first caller, or else the line, that the part does not have in common with `other`. */
static const struct place *own_place(const struct finding *part, const struct finding *other)
{
	for (unsigned i = 0; i < MIN(part->locations->len, other->locations->len); i++) {
		const struct place *own = g_array_index(part->locations, struct location, i).place;
		const struct place *its = g_array_index(other->locations, struct location, i).place;

		if (!g_str_equal(own->text, its->text))
			return own;
		for (unsigned depth = 0; depth < own->caller_count; depth++)
			if (depth >= its->caller_count ||
			    !places_equal(&own->callers[depth], &its->callers[depth]))
				return &own->callers[depth];
	}
	return NULL;
}

static struct cell number_if(bool is_shown, uint64_t number)
{
	return is_shown ? CELL_NUMBER(number) : CELL_BLANK;
}

static struct table *parts_table(const struct finding *finding)
{
	static const struct column columns[] = {
		{"variable", "variable", COLUMN_TEXT, MERGE_KEY},
		{"smallest", "smallest", COLUMN_BYTES, MERGE_KEY},
		{"size", "size", COLUMN_BYTES, MERGE_KEY},
		{"bytes", "in all", COLUMN_BYTES, MERGE_KEY},
		{"count", "times", COLUMN_COUNT, MERGE_KEY},
		{"place", "at", COLUMN_PLACE, MERGE_KEY},
		{0},
	};
	const GPtrArray *parts = finding->parts;
	struct table *table = table_new("parts", NULL, columns);

	FOR_EACH(const struct finding, part, parts) {
		const struct place *place =
			own_place(part, parts->pdata[part == parts->pdata[0] ? parts->len - 1 : 0]);

		TABLE_ADD(table, CELL_TEXT(part->variable),
			  number_if(part->smallest != part->largest, part->smallest),
			  number_if(part->largest, part->largest),
			  number_if(!part->largest && part->bytes, part->bytes),
			  number_if(finding->count > parts->len, part->count),
			  place ? (struct cell){.place = place} : CELL_BLANK);
	}
	table_fold_after(table, SHOWN_ROWS);
	return table;
}

static bool has_own_step(const GArray *story, const struct finding *part)
{
	FOR_EACH_ITEM(const struct story_step, step, story)
		if (step->owner == part)
			return true;
	return false;
}

/* Several kernels that run past one array are not different data, but an allocator's arrays are. */
static bool is_of_different_data(const struct finding *finding)
{
	const struct finding *first = finding->parts->pdata[0];

	FOR_EACH(const struct finding, part, finding->parts)
		if (g_strcmp0(part->variable, first->variable) != 0 ||
		    (part->locations->len && first->locations->len &&
		     !places_equal(g_array_index(part->locations, struct location, 0).place,
				   g_array_index(first->locations, struct location, 0).place)))
			return true;
	return finding->smallest != finding->largest;
}

static bool each_has_own_step(const GArray *story, const GPtrArray *parts)
{
	FOR_EACH(const struct finding, part, parts)
		if (!has_own_step(story, part))
			return false;
	return true;
}

/* Each part is told by a line of its own, or else all are by a table. */
static void tell_story(struct finding *finding)
{
	g_autoptr(GArray) story = g_array_new(false, false, sizeof(struct story_step));
	const bool names_data = is_of_different_data(finding);
	struct finding *first = finding->parts->pdata[0];

	FOR_EACH(const struct finding, part, finding->parts)
		add_steps(story, part);
	FOR_EACH_ITEM(const struct story_step, step, story)
		finding_add_location(finding, step->location->place, step_role(step, names_data));
	if (first->detail)
		finding->detail = g_steal_pointer(&first->detail);
	else if (!each_has_own_step(story, finding->parts))
		finding->detail = parts_table(finding);
}

static bool messages_differ(const GPtrArray *parts)
{
	FOR_EACH(const struct finding, part, parts)
		if (!g_str_equal(part->message, ((const struct finding *)parts->pdata[0])->message))
			return true;
	return false;
}

/* A message that gives a size cannot stand for mappings of several sizes. */
static bool hides_sizes(const struct finding *finding)
{
	return finding->smallest != finding->largest && finding->shared_message &&
	       strstr(finding->shared_message, THE_BYTES);
}

static char *headline(const struct finding *finding, const GPtrArray *variables)
{
	const struct finding *first = finding->parts->pdata[0];
	const char *const *names = (const char *const *)variables->pdata;

	if (variables->len <= 1 && !messages_differ(finding->parts) && !hides_sizes(finding))
		return g_strdup(first->message);
	if (!first->shared_message || !variables->len) {
		if (variables->len <= 1)
			return g_strdup_printf("%s; and %s more like it", first->message,
					       COUNT_TEXT(finding->parts->len - 1, NULL));

		g_autofree char *others = words_list(names + 1, variables->len - 1, HEADLINE_NAMES);

		return g_strdup_printf("%s; likewise %s", first->message, others);
	}

	g_autofree char *list = words_list(names, variables->len, HEADLINE_NAMES);
	GString *message = g_string_new(first->shared_message);

	g_string_replace(message, THE_BYTES, BYTES_TEXT(finding->bytes), 1);
	g_string_replace(message, THE_VARIABLES, list, 1);
	return g_string_free(message, false);
}

struct finding *folded_finding_new(const GPtrArray *parts)
{
	struct finding *first = parts->pdata[0];

	if (parts->len == 1 && !hides_sizes(first))
		return first;

	struct finding *finding = finding_new_empty(first->id, first->severity);

	finding->count = 0;
	finding->smallest = UINT64_MAX;
	finding->is_minor = true;
	FOR_EACH(struct finding, part, parts) {
		finding_add_up(finding, part);
		g_ptr_array_add(finding->parts, part);
	}

	g_autoptr(GPtrArray) variables = finding_variables(finding);

	finding->place = g_strdup(first->place);
	finding->variable = variables->len ? g_strjoinv(", ", (char **)variables->pdata) : NULL;
	finding->shared_message = g_strdup(first->shared_message);
	finding->message = headline(finding, variables);
	finding->fix = shared_fix(parts);
	tell_story(finding);
	report_sort_processes(finding->processes);
	return finding;
}

static bool names_place(const struct finding *finding, const struct place *place)
{
	FOR_EACH_ITEM(const struct location, location, finding->locations)
		if (places_equal(location->place, place))
			return true;
	return false;
}

/* The last location at the headline's place; else the last of all, or NULL. */
static const struct location *headline_location(const struct finding *finding)
{
	const struct location *found = NULL, *last = NULL;

	FOR_EACH_ITEM(const struct location, location, finding->locations) {
		last = location;
		if (!g_strcmp0(location->place->text, finding->place))
			found = location;
	}
	return found ?: last;
}

void folded_finding_add_effect(struct finding *finding, struct finding *effect)
{
	static const struct place unknown = {"?", "", "", "", .line = 0};
	const struct location *top = headline_location(effect);

	FOR_EACH_ITEM(const struct location, location, effect->locations)
		if (location != top && finding->locations->len < MOST_LOCATIONS &&
		    !names_place(finding, location->place))
			finding_add_location(finding, location->place, g_strdup(location->role));
	finding_add_location(finding, top ? top->place : &unknown,
			     g_strdup_printf("as a result, %s [%s]", effect->message, effect->id));
	finding->severity = MIN(finding->severity, effect->severity);
	finding->is_minor &= effect->is_minor;
	g_ptr_array_add(finding->effects, effect);
}
