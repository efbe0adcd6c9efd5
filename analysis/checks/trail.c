#include "analysis/checks/trail.h"

#include <string.h>

#include "tracepoints/event_text.h"

#define STEP_TEXT_SIZE 512

#define EVENT_SIZE(name, level, text) sizeof(struct event_##name),
static const size_t event_sizes[EVENT_TYPE_COUNT] = {ALL_EVENTS(EVENT_SIZE)};

static const bool is_definition[EVENT_TYPE_COUNT] = {
	[EVENT_site] = true,	       [EVENT_entry] = true,	      [EVENT_plugin] = true,
	[EVENT_device] = true,	       [EVENT_plugin_devices] = true, [EVENT_image] = true,
	[EVENT_image_verdict] = true,  [EVENT_global_bound] = true,   [EVENT_unit] = true,
	[EVENT_kernel_uses] = true,    [EVENT_image_variable] = true, [EVENT_image_scanned] = true,
	[EVENT_state_begin] = true,    [EVENT_state_end] = true,      [EVENT_site_stack] = true,
	[EVENT_site_parameter] = true, [EVENT_first_label] = true,
};

static bool is_rare(const union any_event *event)
{
	return event_classes[event->header.type].level == LEVEL_LIFECYCLE;
}

/* Makes the event's strings last as long as the run; without a run, drops them. */
static void keep_strings(union any_event *event, const struct run *run)
{
	for (const struct event_field *field = event_classes[event->header.type].fields();
	     field->name; field++) {
		if (field->kind != FIELD_STRING)
			continue;

		const char *kept =
			run ? run_intern(run, event_field_string(&event->header, field)) : NULL;

		memcpy((char *)event + field->offset, (const void *)&kept, sizeof(kept));
	}
}

void trail_add(struct trail *trail, const struct step *step)
{
	if (step->in_dump || is_definition[step->event->type])
		return;

	struct trail_step *added = &trail->steps[trail->count++ % TRAIL_LENGTH];

	trail->thread = step->thread;
	added->time = step->time;
	memcpy(&added->event, step->event, event_sizes[step->event->type]);
	if (is_rare(&added->event))
		keep_strings(&added->event, step->process->run);
}

static const struct trail_step *trail_at(const struct trail *trail, uint64_t index)
{
	return &trail->steps[index % TRAIL_LENGTH];
}

static uint64_t trail_oldest(const struct trail *trail)
{
	return trail->count - MIN(trail->count, TRAIL_LENGTH);
}

static struct cell time_cell(const struct trail *trail, uint64_t index)
{
	return CELL_NUMBER(trail_at(trail, index)->time);
}

static struct cell step_cell(const struct trail *trail, uint64_t index, struct text *text)
{
	const struct event_names names = process_names(trail->thread->process);
	union any_event event = trail_at(trail, index)->event;

	/* The strings of frequent events only repeat what their ids say, and were not kept. */
	if (!is_rare(&event))
		keep_strings(&event, NULL);
	text_add_event(text, &event.header, &names);
	return CELL_TEXT(text->bytes);
}

struct table *trail_table(const struct trail *trail)
{
	static const struct column columns[] = {
		{"time", "time", COLUMN_TIME, MERGE_KEY},
		{"step", "last steps", COLUMN_TEXT, MERGE_KEY},
		{0},
	};
	struct table *table = table_new("steps", NULL, columns);

	for (uint64_t i = trail_oldest(trail); i < trail->count; i++)
		TABLE_ADD(table, time_cell(trail, i),
			  step_cell(trail, i, &TEXT_ON_STACK(STEP_TEXT_SIZE)));
	return table;
}

static struct cell heading_cell(const struct trail *trail, struct text *text)
{
	if (!trail->thread)
		return CELL_BLANK;
	text_add(text, "thread %u", trail->thread->tid);
	return CELL_TEXT(text->bytes);
}

/* Where its latest construct begins, or what it did after that. The rest is no part of a race. */
static uint64_t trail_latest_construct(const struct trail *trail)
{
	for (uint64_t i = trail->count; i-- > trail_oldest(trail);) {
		const enum event_type type = trail_at(trail, i)->event.header.type;

		if (type == EVENT_construct_begin)
			return i;
		if (type == EVENT_construct_end && i + 1 < trail->count)
			return i + 1;
	}
	return trail_oldest(trail);
}

struct table *trails_side_by_side(const struct trail *first, const struct trail *second)
{
	static const struct column columns[] = {
		{"time", "time", COLUMN_TIME, MERGE_KEY},
		{"first", "one thread", COLUMN_TEXT, MERGE_KEY},
		{"second", "the other", COLUMN_TEXT, MERGE_KEY},
		{0},
	};
	struct table *table = table_new("steps", NULL, columns);
	uint64_t left = trail_latest_construct(first);
	uint64_t right = trail_latest_construct(second);

	TABLE_ADD(table, CELL_BLANK, heading_cell(first, &TEXT_ON_STACK(24)),
		  heading_cell(second, &TEXT_ON_STACK(24)));
	while (left < first->count || right < second->count) {
		struct text text = TEXT_ON_STACK(STEP_TEXT_SIZE);

		if (right == second->count ||
		    (left < first->count &&
		     trail_at(first, left)->time <= trail_at(second, right)->time)) {
			TABLE_ADD(table, time_cell(first, left), step_cell(first, left, &text),
				  CELL_BLANK);
			left++;
		} else {
			TABLE_ADD(table, time_cell(second, right), CELL_BLANK,
				  step_cell(second, right, &text));
			right++;
		}
	}
	return table;
}
