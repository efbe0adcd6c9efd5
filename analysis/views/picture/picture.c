#include "analysis/views/picture/picture.h"

#include "analysis/views/picture/mapping_steps.h"
#include "analysis/views/views.h"

/* With the rooms in picture_json.c and html_format.c, these keep the page under 10 MB. */
enum {
	WORK_SPANS = 44000,
	LIFETIME_SPANS = 16000,
	MOST_LANES = 7000,
	NAMED_MAPPING_LANES = 4000,
	THREAD_LANES = 32,     /* For each process. */
	ANY_HISTORIES = 1000,  /* The first mappings all get one. */
	MOST_HISTORIES = 2000, /* After them, only the first mapping of each lane. */
	SPARE_HISTORIES = 8000,
	MOST_EXHIBITS = 300,
	PHASE_LANES = 4, /* For each thread. */
};

struct mapping_state {
	struct lane *lane;
	struct mapping_steps *history;
	uint32_t history_number;
};

static struct span_set *set_of(struct picture *picture, uint64_t kind)
{
	return kind == MARK_MAPPING ? &picture->lifetimes : &picture->work;
}

/* NULL where it would be a new one, and there are `limit` lanes already. */
static struct lane *lane_get(struct picture *picture, const struct lane_key *key, size_t limit)
{
	struct lane *lane = tally_find(&picture->lanes, key, sizeof(*key));

	if (lane || tally_count(&picture->lanes) >= limit)
		return lane;
	lane = TALLY_GET(&picture->lanes, struct lane, key);
	lane->spans = span_set_add_lane(set_of(picture, key->kind),
					key->kind == MARK_MAPPING  ? SPANS_OF_LIFETIMES
					: key->kind == MARK_MEMORY ? SPANS_OF_LEVELS
								   : SPANS_OF_WORK);
	return lane;
}

static struct lane *work_lane(struct picture *picture, const struct mark *mark)
{
	struct lane_key key = {.kind = mark->kind, .process = mark->process};

	if (mark->phase)
		key.depth =
			mark->phase->range ? PHASE_LANES : MIN(mark->phase->depth, PHASE_LANES - 1);
	if (mark->kind != MARK_CONSTRUCT && mark->kind != MARK_PHASE)
		key.device = mark->device;
	else if (mark->thread->index < THREAD_LANES)
		key.thread = mark->thread;
	return lane_get(picture, &key, MOST_LANES);
}

static struct lane *mapping_lane(struct picture *picture, const struct mapping *mapping)
{
	const struct lane_key shared = {
		.kind = MARK_MAPPING, .process = mapping->process, .device = mapping->device};
	struct lane_key own = shared;

	own.site = mapping->site;
	own.variable = mapping->variable;
	own.entry = mapping->entry;
	return lane_get(picture, &own, NAMED_MAPPING_LANES)
		       ?: lane_get(picture, &shared, MOST_LANES);
}

static uint32_t subject_number(struct picture *picture, const struct mark *mark)
{
	const struct subject_key key = {mark->site, mark->variable, mark->entry, mark->title};
	struct subject *subject = TALLY_GET(&picture->subjects, struct subject, &key);

	if (!subject->number)
		subject->number = tally_count(&picture->subjects);
	return subject->number;
}

static void add_span(struct picture *picture, struct lane *lane, const struct mark *mark,
		     uint32_t detail)
{
	const struct span span = {mark->start, mark->end,   mark->end - mark->start,
				  1,	       mark->bytes, detail};

	if (lane)
		span_set_add(set_of(picture, mark->kind), lane->spans, &span);
	else
		picture->omitted++;
}

static void keep_history(struct picture *picture, struct mapping_state *state)
{
	g_ptr_array_add(picture->histories, state->history);
	state->history_number = picture->histories->len;
}

static void add_exhibit(struct picture *picture, struct mapping_state *state,
			const struct mark *mark)
{
	if (state->history && !state->history_number) {
		keep_history(picture, state);
		picture->spare_histories--;
	}

	const struct exhibit exhibit = {mark->mapping->id,
					{mark->start, mark->end, mark->end - mark->start, 1,
					 mark->bytes, state->history_number}};

	if (!state->lane->exhibits)
		state->lane->exhibits = g_array_new(false, false, sizeof(exhibit));
	g_array_append_val(state->lane->exhibits, exhibit);
	picture->exhibits++;
}

/* Faults of steps must leave room for the leaks, which come last. */
static void draw_mapping(struct picture *picture, const struct mark *mark)
{
	const struct mapping *mapping = mark->mapping;
	struct mapping_state *state = mapping_slot(mapping, picture->slot);
	const bool is_wanted =
		mapping->fate == FATE_LIVE && id_map_get(&picture->wanted, mapping->id);

	if (state->lane && (is_wanted || mapping->is_suspect) &&
	    picture->exhibits < (is_wanted ? MOST_EXHIBITS : MOST_EXHIBITS / 2))
		add_exhibit(picture, state, mark);
	add_span(picture, state->lane, mark, state->history_number);
	if (state->history && !state->history_number) {
		g_clear_pointer(&state->history, g_free);
		picture->spare_histories--;
	}
}

static void picture_draw(void *self, const struct mark *mark)
{
	struct picture *picture = self;

	if (mark->kind == MARK_MAPPING) {
		draw_mapping(picture, mark);
	} else if (mark->kind == MARK_MEMORY) {
		add_span(picture, work_lane(picture, mark), mark, 0);
	} else if (mark->kind != MARK_ALLOCATION && mark->kind != MARK_RELEASE) {
		add_span(picture, work_lane(picture, mark), mark, subject_number(picture, mark));
	}
}

/* The lane is taken now, so that the long-lived mappings are not the ones left without. */
static void picture_mapping_begin(void *self, struct mapping *mapping)
{
	struct picture *picture = self;
	struct mapping_state *state = mapping_slot(mapping, picture->slot);

	marker_on_mapping_begin(self, mapping);
	state->lane = mapping_lane(picture, mapping);
	if (!state->lane)
		return;

	const bool is_kept = picture->histories->len <
			     (state->lane->has_history ? ANY_HISTORIES : MOST_HISTORIES);

	if (is_kept || picture->spare_histories < SPARE_HISTORIES)
		state->history = mapping_steps_new(mapping);
	if (is_kept)
		keep_history(picture, state);
	picture->spare_histories += state->history && !is_kept;
	state->lane->has_history |= is_kept;
}

/* The checks have had their turn, and the process's live mappings end next. */
static void picture_process_end(void *self, struct process *process, struct report *report)
{
	struct picture *picture = self;

	id_map_clear(&picture->wanted, NULL);
	FOR_EACH(struct finding, finding, report->findings)
		if (finding->mapping && finding->mapping_process->index == process->index)
			id_map_set(&picture->wanted, finding->mapping, finding);
	marker_on_process_end(self, process, report);
}

static void picture_mapping_step(void *self, const struct step *step)
{
	const struct picture *picture = self;
	const struct mapping_state *state =
		step->mapping ? mapping_slot(step->mapping, picture->slot) : NULL;

	if (state && state->history)
		mapping_steps_add(state->history, step);
}

static void *picture_create(const struct run *run, G_GNUC_UNUSED const struct options *options,
			    struct slot slot)
{
	struct picture *picture = g_new(struct picture, 1);

	*picture = (struct picture){
		.marker = {.run = run, .draw = picture_draw},
		.slot = slot,
		.work = {.budget = WORK_SPANS},
		.lifetimes = {.budget = LIFETIME_SPANS},
		.histories = g_ptr_array_new_with_free_func(g_free),
	};
	return picture;
}

static void picture_finish(void *self, struct report *report)
{
	marker_on_finish(self, report);
	report->picture = picture_to_json(self);
}

static void picture_destroy(void *self)
{
	struct picture *picture = self;

	marker_clear(&picture->marker);
	TALLY_FOR_EACH(struct lane, lane, &picture->lanes)
		g_clear_pointer(&lane->exhibits, g_array_unref);
	id_map_clear(&picture->wanted, NULL);
	tally_clear(&picture->lanes);
	tally_clear(&picture->subjects);
	span_set_clear(&picture->work);
	span_set_clear(&picture->lifetimes);
	g_ptr_array_unref(picture->histories);
	g_free(picture);
}

const struct analysis picture_collector = {
	.name = "picture",
	.create = picture_create,
	.destroy = picture_destroy,
	.slot_sizes = {.mapping = sizeof(struct mapping_state)},
	.on =
		{
			[EVENT_construct_end] = marker_on_construct_end,
			[EVENT_map_create] = picture_mapping_step,
			[EVENT_map_enter] = picture_mapping_step,
			[EVENT_map_exit] = picture_mapping_step,
			[EVENT_transfer] = picture_mapping_step,
		},
	.operation = marker_on_operation,
	.mapping_begin = picture_mapping_begin,
	.mapping_end = marker_on_mapping_end,
	.phase_end = marker_on_phase_end,
	.process_end = picture_process_end,
	.finish = picture_finish,
};
