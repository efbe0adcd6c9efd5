#include "analysis/views/picture/mapping_steps.h"

#include <inttypes.h>

#include "analysis/util/words.h"

enum {
	FIRST_STEPS = 16,
	LAST_STEPS = 12,
	LONGEST_LOOP = LAST_STEPS,
};

struct history_step {
	uint64_t time; /* Of the first of its `times`. */
	uint64_t times;
	const struct site *site;
	enum event_type type;
	uint32_t map_type;
	uint64_t amount; /* The bytes of a transfer; else the new count. */
	uint8_t change, copy, direction, cause;
};

struct history {
	uint64_t mapping, host;
	uint64_t step_count;
	struct history_step steps[FIRST_STEPS + LAST_STEPS]; /* The last ones are a ring. */
};

struct history *history_new(const struct mapping *mapping)
{
	struct history *history = g_new0(struct history, 1);

	history->mapping = mapping->id;
	history->host = mapping->host;
	return history;
}

static size_t step_position(uint64_t number)
{
	return number < FIRST_STEPS ? number : FIRST_STEPS + (number - FIRST_STEPS) % LAST_STEPS;
}

static void take_transfer(struct history_step *kept, const struct event_transfer *transfer)
{
	kept->amount = transfer->size;
	kept->direction = transfer->direction;
	kept->cause = transfer->cause;
}

static void take_item(struct history_step *kept, const struct step *step)
{
	const struct event *event = step->event;

	kept->amount = (uint64_t)step->mapping->count + step->mapping->hold;
	if (event->type == EVENT_map_create) {
		kept->map_type = EVENT_AS(map_create, event)->type;
		kept->copy = EVENT_AS(map_create, event)->copy;
	} else if (event->type == EVENT_map_enter) {
		kept->map_type = EVENT_AS(map_enter, event)->type;
		kept->copy = EVENT_AS(map_enter, event)->copy;
		kept->change = EVENT_AS(map_enter, event)->change;
	} else {
		kept->map_type = EVENT_AS(map_exit, event)->type;
		kept->copy = EVENT_AS(map_exit, event)->copy;
		kept->change = EVENT_AS(map_exit, event)->change;
	}
}

static bool steps_agree(const struct history_step *a, const struct history_step *b)
{
	return a->site == b->site && a->type == b->type && a->amount == b->amount &&
	       a->map_type == b->map_type && a->change == b->change && a->copy == b->copy &&
	       a->direction == b->direction && a->cause == b->cause;
}

/*
 * The step of a loop's earlier turn that this one repeats, or NULL. A step that came only once
 * ends the loops before it, so that the story keeps its order.
 */
static struct history_step *find_earlier_turn(struct history *history,
					      const struct history_step *step)
{
	bool passed_a_single = false;

	for (uint64_t back = 1; back <= MIN(history->step_count, LONGEST_LOOP); back++) {
		struct history_step *earlier =
			&history->steps[step_position(history->step_count - back)];

		if (steps_agree(earlier, step))
			return passed_a_single && earlier->times > 1 ? NULL : earlier;
		passed_a_single |= earlier->times == 1;
	}
	return NULL;
}

void history_add(struct history *history, const struct step *step)
{
	struct history_step added = {.time = step->time - step->process->run->start,
				     .times = 1,
				     .site = step->construct->site,
				     .type = step->event->type};

	if (added.type == EVENT_transfer)
		take_transfer(&added, EVENT_AS(transfer, step->event));
	else
		take_item(&added, step);

	struct history_step *earlier = find_earlier_turn(history, &added);

	if (earlier)
		earlier->times++;
	else
		history->steps[step_position(history->step_count++)] = added;
}

static void describe_item(struct text *text, const struct history_step *step)
{
	const char *verb = step->type == EVENT_map_create   ? "creates"
			   : step->type == EVENT_map_enter  ? "finds"
			   : step->change == CHANGE_deleted ? "deletes"
							    : "leaves";

	text_add(text, "map(%s) %s it", MAP_TYPE_TEXT(step->map_type), verb);
	if (step->copy == COPY_already_present)
		text_add(text, "; no copy, because it is already present");
	else if (step->copy == COPY_still_referenced)
		text_add(text, "; no copy, because it is still referenced");
}

static void describe_transfer(struct text *text, const struct history_step *step)
{
	text_add(text, "%s %s the device (%s)",
		 step->cause == CAUSE_pointer ? "an attached pointer is written" : "copy",
		 step->direction == DIRECTION_from_device ? "from" : "to",
		 ENUM_LABEL(transfer_cause, step->cause));
}

/* [time, label, count or -1, bytes, times] */
static json_t *step_to_json(const struct history_step *step, struct labels *labels)
{
	const bool is_transfer = step->type == EVENT_transfer;
	const bool has_count = !is_transfer && step->change != CHANGE_permanent;
	struct text text = TEXT_ON_STACK(160);

	if (is_transfer)
		describe_transfer(&text, step);
	else
		describe_item(&text, step);
	return json_pack("[o, i, I, o, o]", page_number(step->time),
			 labels_index(labels, text.bytes, step->site),
			 has_count ? (json_int_t)step->amount : -1,
			 page_number(is_transfer ? step->amount : 0), page_number(step->times));
}

json_t *history_to_json(const struct history *history, struct labels *labels)
{
	const uint64_t kept = MIN(history->step_count, FIRST_STEPS + LAST_STEPS);
	const uint64_t skipped = history->step_count - kept;
	json_t *steps = json_array();

	for (uint64_t i = 0; i < kept; i++) {
		const size_t position = step_position(i < FIRST_STEPS ? i : i + skipped);

		json_array_append_new(steps, step_to_json(&history->steps[position], labels));
	}
	return json_pack("{s:o, s:o, s:o, s:o, s:i}", "mapping", page_number(history->mapping),
			 "host", json_sprintf("0x%" PRIx64, history->host), "steps", steps,
			 "skipped", page_number(skipped), "skipped_at", FIRST_STEPS);
}
