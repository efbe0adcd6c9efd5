#include "analysis/model/history.h"

#include "analysis/util/words.h"

struct history_step history_step_of(const struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;
	const struct construct *construct = step->construct;
	struct history_step result = {.site = construct->site, .event = event->header.type};

	if (result.event == EVENT_transfer) {
		result.direction = event->transfer.direction;
		result.cause = event->transfer.cause;
	} else {
		result.map_type = construct->items[construct->item_count - 1].type;
		result.copy = construct->items[construct->item_count - 1].copy;
		result.change = result.event == EVENT_map_create ? CHANGE_incremented
								 : event->map_enter.change;
	}
	return result;
}

const char *history_change_words(const struct history_step *step)
{
	static const char *const on_entry[] = {"found", "entered", "?", "?", "?", "found"};
	static const char *const on_exit[] = {"left",	 "?",	    "released",
					      "cleared", "deleted", "left"};

	if (step->event == EVENT_map_create)
		return "created";
	if (step->change >= G_N_ELEMENTS(on_entry))
		return "?";
	return (step->event == EVENT_map_enter ? on_entry : on_exit)[step->change];
}

const char *history_copy_words(const struct history_step *step)
{
	switch (step->copy) {
	case COPY_due:
		return step->event == EVENT_map_exit ? "copied back" : "copied in";
	case COPY_already_present:
		return "no copy: already present";
	case COPY_still_referenced:
		return "no copy: still referenced";
	default:
		return "";
	}
}

static void describe_item(struct text *text, const struct history_step *step)
{
	const char *verb = step->event == EVENT_map_create  ? "creates"
			   : step->event == EVENT_map_enter ? "finds"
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

void history_describe(struct text *text, const struct history_step *step)
{
	if (step->event == EVENT_transfer)
		describe_transfer(text, step);
	else
		describe_item(text, step);
}
