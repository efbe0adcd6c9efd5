#include "analysis/views/picture/mapping_steps.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/model/history.h"

enum {
	FIRST_STEPS = 16,
	LAST_STEPS = 12,
	LONGEST_LOOP = LAST_STEPS,
};

struct kept_step {
	uint64_t time; /* Of the first of its `times`. */
	uint64_t times;
	uint64_t amount; /* The bytes of a transfer; else the new count. */
	struct history_step what;
};

struct mapping_steps {
	uint64_t mapping, host;
	uint64_t step_count;
	struct kept_step steps[FIRST_STEPS + LAST_STEPS]; /* The last ones are a ring. */
};

struct mapping_steps *mapping_steps_new(const struct mapping *mapping)
{
	struct mapping_steps *history = g_new0(struct mapping_steps, 1);

	history->mapping = mapping->id;
	history->host = mapping->host;
	return history;
}

static size_t step_position(uint64_t number)
{
	return number < FIRST_STEPS ? number : FIRST_STEPS + (number - FIRST_STEPS) % LAST_STEPS;
}

/*
 * The step of a loop's earlier turn that this one repeats, or NULL. A step that came only once
 * ends the loops before it, so that the story keeps its order.
 */
static struct kept_step *find_earlier_turn(struct mapping_steps *history,
					   const struct kept_step *step)
{
	bool passed_a_single = false;

	for (uint64_t back = 1; back <= MIN(history->step_count, LONGEST_LOOP); back++) {
		struct kept_step *earlier =
			&history->steps[step_position(history->step_count - back)];

		if (earlier->amount == step->amount &&
		    memcmp(&earlier->what, &step->what, sizeof(step->what)) == 0)
			return passed_a_single && earlier->times > 1 ? NULL : earlier;
		passed_a_single |= earlier->times == 1;
	}
	return NULL;
}

void mapping_steps_add(struct mapping_steps *history, const struct step *step)
{
	const struct kept_step added = {
		.time = step->time - step->process->run->start,
		.times = 1,
		.amount = step->event->type == EVENT_transfer
				  ? EVENT_AS(transfer, step->event)->size
				  : (uint64_t)step->mapping->count + step->mapping->hold,
		.what = history_step_of(step),
	};
	struct kept_step *earlier = find_earlier_turn(history, &added);

	if (earlier)
		earlier->times++;
	else
		history->steps[step_position(history->step_count++)] = added;
}

/* [time, label, count or -1, bytes, times] */
static json_t *step_to_json(const struct kept_step *step, struct labels *labels)
{
	const bool is_transfer = step->what.event == EVENT_transfer;
	const bool has_count = !is_transfer && step->what.change != CHANGE_permanent;
	struct text text = TEXT_ON_STACK(160);

	history_describe(&text, &step->what);
	return json_pack("[o, i, I, o, o]", page_number(step->time),
			 labels_index(labels, text.bytes, step->what.site),
			 has_count ? (json_int_t)step->amount : -1,
			 page_number(is_transfer ? step->amount : 0), page_number(step->times));
}

json_t *mapping_steps_to_json(const struct mapping_steps *history, struct labels *labels)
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
