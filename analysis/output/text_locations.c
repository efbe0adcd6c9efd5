/* The lines of a finding's story, each with as many of its callers as tell something. */
#include "analysis/output/text_parts.h"

#include <string.h>

#include "analysis/util/words.h"

/* Without --all. */
#define MAX_CALLERS 3
#define MAX_LOCATIONS_IN_ROLE 4
#define MAX_LINES_OF_ALARM 10
#define MAX_LINES_OF_NOTE 4

struct story {
	const struct options *options;
	const struct location *locations;
	size_t count, width;
	bool is_shortened;
};

static void print_caller(const struct options *options, const struct place *caller, size_t indent)
{
	terminal_pad(options, indent);
	terminal_print(options, STYLE_FAINT, "from %s", caller->text);
	/* A C++ name is long, so it is left out where the line says enough. */
	if (*caller->function && (options->all || !caller->line))
		terminal_print(options, STYLE_FAINT, " in %s", caller->function);
	terminal_end_line(options);
}

static bool is_in_header(const struct place *place)
{
	const char *suffix = strrchr(place->file, '.');

	return suffix && (g_ascii_tolower(suffix[1]) == 'h' || g_str_equal(suffix, ".tcc"));
}

/* A container's own calls would fill the room, so the last line is kept for what uses it. */
void text_print_callers(const struct options *options, const struct place *place, size_t indent)
{
	const size_t count =
		options->all ? place->caller_count : MIN(place->caller_count, MAX_CALLERS);
	size_t user = 0;

	while (user < place->caller_count && is_in_header(&place->callers[user]))
		user++;
	for (size_t i = 0; i < count; i++) {
		const bool skips = i + 1 == count && user > i && user < place->caller_count;

		print_caller(options, &place->callers[skips ? user : i], indent);
	}
}

/* The caller at which it parts from the story's other locations of that line, or NULL. */
static const struct place *telling_caller(const struct story *story, const struct place *place)
{
	const struct place *caller = NULL;

	for (size_t i = 0; i < story->count; i++)
		caller = place_parting_caller(place, story->locations[i].place, caller);
	return caller;
}

static bool have_same_callers(const struct place *one, const struct place *other)
{
	return one->caller_count == other->caller_count &&
	       places_shared_callers(one, other) == one->caller_count;
}

/* A location leaves its callers to the next one, if that has them too. */
static void print_briefly(struct story *story, const struct location *location,
			  const struct location *next)
{
	const struct place *place = location->place;
	const struct place *caller = telling_caller(story, place);

	if (caller)
		print_caller(story->options, caller, 2 * INDENT);
	else if (!next || !have_same_callers(place, next->place))
		text_print_callers(story->options, place, 2 * INDENT);
	story->is_shortened |= place->caller_count > (caller ? 1 : MAX_CALLERS);
}

static void print_location(struct story *story, size_t index, size_t first, size_t end)
{
	const struct options *options = story->options;
	const struct location *location = &story->locations[index];

	if (options->all || index == first || !g_str_equal(location[-1].role, location->role) ||
	    !g_str_equal(location[-1].place->text, location->place->text)) {
		terminal_pad(options, INDENT);
		terminal_print(options, STYLE_STRONG, "%s", location->place->text);
		terminal_pad(options,
			     story->width - terminal_width(location->place->text) + INDENT);
		terminal_print_line(options, STYLE_PLAIN, "%s", location->role);
	}
	if (options->all)
		text_print_callers(options, location->place, 2 * INDENT);
	else
		print_briefly(story, location, index + 1 < end ? location + 1 : NULL);
}

static void print_gap(struct story *story, size_t count)
{
	if (!count)
		return;
	terminal_pad(story->options, INDENT);
	terminal_print_line(story->options, STYLE_FAINT, "and at %s",
			    COUNT_TEXT(count, "more place"));
	story->is_shortened = true;
}

/* Where the run with this one's role ends. In a folded finding, a variable follows the role. */
static size_t role_end(const struct story *story, size_t first)
{
	const char *role = story->locations[first].role;
	size_t end = first + 1;

	while (end < story->count &&
	       !strncmp(role, story->locations[end].role, strcspn(role, ":") + 1))
		end++;
	return end;
}

/* The last role is the end of the story, so that is always told. */
static void print_story(struct story *story, size_t room)
{
	size_t skipped = 0;

	for (size_t first = 0, end; first < story->count; first = end) {
		end = role_end(story, first);

		const bool is_cut = !story->options->all && end - first > MAX_LOCATIONS_IN_ROLE;
		const size_t shown_end = is_cut ? first + MAX_LOCATIONS_IN_ROLE - 1 : end;

		if (!room && end < story->count) {
			skipped += end - first;
			continue;
		}
		print_gap(story, skipped);
		for (size_t i = first; i < shown_end; i++)
			print_location(story, i, first, shown_end);
		skipped = end - shown_end;
		room -= MIN(room, shown_end - first);
	}
	print_gap(story, skipped);
}

bool text_print_locations(const struct options *options, const struct finding *finding)
{
	struct story story = {options, (const struct location *)(void *)finding->locations->data,
			      .count = finding->locations->len};
	const size_t room =
		finding->severity == SEVERITY_NOTE ? MAX_LINES_OF_NOTE : MAX_LINES_OF_ALARM;

	FOR_EACH_ITEM(const struct location, location, finding->locations)
		story.width = MAX(story.width, terminal_width(location->place->text));
	print_story(&story, options->all ? SIZE_MAX : room);
	return story.is_shortened;
}
