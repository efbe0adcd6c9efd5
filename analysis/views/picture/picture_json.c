/* The picture as page/timeline.js reads it. This JSON is private to the page. */
#include "analysis/views/picture/mapping_steps.h"
#include "analysis/views/picture/picture.h"

#define LABELS_ROOM 1000000

static const char *const lane_kinds[] = {
	[MARK_CONSTRUCT] = "thread",
	[MARK_KERNEL] = "kernels",
	[MARK_TO_DEVICE] = "to_device",
	[MARK_FROM_DEVICE] = "from_device",
	[MARK_BETWEEN_DEVICES] = "between_devices",
	[MARK_MEMORY] = "memory",
	[MARK_MAPPING] = "mapping",
	[MARK_PHASE] = "phase",
	[MARK_ENDING] = "ending",
};

static int subject_label(const struct subject_key *subject, struct labels *labels)
{
	const struct mark mark = {.site = subject->site,
				  .variable = subject->variable,
				  .entry = subject->entry,
				  .title = subject->title};

	return labels_index(labels, mark_name(&mark), subject->site);
}

static uint64_t span_detail(const struct picture *picture, const struct lane *lane,
			    const struct span *span, struct labels *labels)
{
	if (lane->key.kind == MARK_MAPPING || !span->detail)
		return span->detail;
	return subject_label(tally_at(&picture->subjects, span->detail - 1), labels);
}

/* Six numbers for each span. */
static json_t *spans_to_json(const struct picture *picture, const struct lane *lane,
			     struct labels *labels)
{
	const GArray *spans = lane->spans->spans;
	json_t *array = json_array();

	FOR_EACH_ITEM(const struct span, span, spans) {
		const uint64_t numbers[] = {span->start, span->end - span->start,
					    span->busy,	 span->count,
					    span->bytes, span_detail(picture, lane, span, labels)};

		for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++)
			json_array_append_new(array, page_number(numbers[n]));
	}
	return array;
}

/* By mapping id, each as the six numbers of a span. */
static json_t *exhibits_to_json(const GArray *exhibits)
{
	json_t *object = json_object();

	for (unsigned i = 0; exhibits && i < exhibits->len; i++) {
		const struct exhibit *exhibit = &g_array_index(exhibits, struct exhibit, i);
		const struct span *span = &exhibit->span;
		g_autofree char *id = g_strdup_printf("%" G_GUINT64_FORMAT, exhibit->mapping);

		json_object_set_new(object, id,
				    json_pack("[o o o i o i]", page_number(span->start),
					      page_number(span->busy), page_number(span->busy), 1,
					      page_number(span->bytes), (int)span->detail));
	}
	return object;
}

static int lane_label(const struct lane_key *key, struct labels *labels)
{
	const struct subject_key subject = {key->site, key->variable, key->entry,
					    key->site ? UNNAMED : "other mappings"};

	return key->kind == MARK_MAPPING ? subject_label(&subject, labels) : 0;
}

static json_t *lane_to_json(const struct picture *picture, const struct lane *lane,
			    struct labels *labels)
{
	const struct lane_key *key = &lane->key;
	const int label = lane_label(key, labels);

	return json_pack("{s:s, s:i, s:o, s:i, s:I, s:i, s:o}", "kind", lane_kinds[key->kind],
			 "depth", (int)key->depth, "exhibits", exhibits_to_json(lane->exhibits),
			 "device", key->device ? key->device->number : 0, "thread",
			 (json_int_t)(key->thread ? key->thread->tid : 0), "label", label, "spans",
			 spans_to_json(picture, lane, labels));
}

/* Only those that have a lane, in the order of their first. */
static json_t *processes_to_json(const struct picture *picture, struct labels *labels)
{
	struct id_map lanes_by_process = {0};
	json_t *processes = json_array();

	TALLY_FOR_EACH(const struct lane, lane, &picture->lanes) {
		const struct process *process = lane->key.process;
		json_t *lanes = id_map_get(&lanes_by_process, process->index);

		if (!lanes) {
			lanes = json_array();
			id_map_set(&lanes_by_process, process->index, lanes);
			json_array_append_new(processes,
					      json_pack("{s:i, s:i, s:i, s:o}", "index",
							(int)process->index, "label",
							labels_index(labels, process->label, NULL),
							"rank", process->rank, "lanes", lanes));
		}
		json_array_append_new(lanes, lane_to_json(picture, lane, labels));
	}
	id_map_clear(&lanes_by_process, NULL);
	return processes;
}

json_t *picture_to_json(const struct picture *picture)
{
	const struct run *run = picture->marker.run;
	json_t *histories = json_array();
	struct labels labels;

	labels_init(&labels, LABELS_ROOM);

	json_t *processes = processes_to_json(picture, &labels);

	FOR_EACH(const struct mapping_steps, history, picture->histories)
		json_array_append_new(histories, mapping_steps_to_json(history, &labels));

	json_t *json = json_pack("{s:o, s:o, s:o, s:o, s:o, s:O}", "duration_ns",
				 page_number(run->now - run->start), "grain_ns",
				 page_number(span_set_grain(&picture->work)), "omitted",
				 page_number(picture->omitted), "processes", processes, "histories",
				 histories, "labels", labels.array);

	labels_clear(&labels);
	return json;
}
