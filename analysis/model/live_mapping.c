/* Takes in the events that begin, change and end mappings. */
#include "analysis/model/internal.h"

#include <string.h>

struct mapping *mapping_ref(struct mapping *mapping)
{
	mapping->references++;
	return mapping;
}

void mapping_unref(struct mapping *mapping)
{
	if (!--mapping->references)
		g_free(mapping);
}

const char *mapping_name(const struct mapping *mapping)
{
	return data_name(mapping->entry, mapping->variable);
}

bool mapping_is_whole(const struct mapping *mapping)
{
	return mapping->has_creation && mapping->process->level == LEVEL_ARGUMENT &&
	       process_is_whole_since(mapping->process, mapping->begin);
}

struct mapping *process_mapping(const struct process *process, uint64_t id)
{
	struct mapping *mapping = g_hash_table_lookup(process->mappings_by_id, &id);

	return mapping && mapping->fate == FATE_LIVE ? mapping : NULL;
}

struct alike mapping_alike(const struct mapping *mapping)
{
	const struct alike *alike = id_map_get(&mapping->process->alike_by_id, mapping->id);

	return alike ? *alike : (struct alike){0};
}

static void set_alike(const struct mapping *mapping, struct alike alike)
{
	struct id_map *map = &mapping->process->alike_by_id;

	g_free(id_map_get(map, mapping->id));
	if (alike.count)
		id_map_set(map, mapping->id, g_memdup2(&alike, sizeof(alike)));
	else
		id_map_remove(map, mapping->id);
}

static uint64_t owned_bytes(const struct mapping *mapping)
{
	return mapping->kind == MAPPING_associated ? 0 : mapping->size;
}

/* One that turns up without its creation has lived through the whole stretch. */
static void count_as_live(struct mapping *mapping, bool is_new)
{
	const struct process *process = mapping->process;
	struct device *device = mapping->device;
	struct stretch *stretch = &device->stretch;

	if (!stretch->number ||
	    (process->level == LEVEL_ARGUMENT && !process_is_whole_since(process, stretch->start)))
		*stretch = (struct stretch){.start = process->last_time,
					    .number = stretch->number + 1};
	if (mapping->counted_in != stretch->number) {
		mapping->counted_in = stretch->number;
		stretch->bytes = add_capped(stretch->bytes, owned_bytes(mapping));
		if (!is_new && process->level == LEVEL_ARGUMENT && stretch->peak)
			stretch->peak = add_capped(stretch->peak, owned_bytes(mapping));
	}
	if (process->run->is_in_part)
		stretch->peak = MAX(stretch->peak, stretch->bytes);
	device->peak_mapped_bytes = MAX(device->peak_mapped_bytes, stretch->peak);
}

/* From here to unplace(), its device and range must not change. */
static void place(struct mapping *mapping)
{
	struct device *device = mapping->device;

	device->mapped_bytes = add_capped(device->mapped_bytes, owned_bytes(mapping));
}

static void unplace(struct mapping *mapping)
{
	struct device *device = mapping->device;

	device->mapped_bytes -= MIN(device->mapped_bytes, owned_bytes(mapping));
	if (mapping->counted_in == device->stretch.number)
		device->stretch.bytes -= MIN(device->stretch.bytes, owned_bytes(mapping));
	mapping->counted_in = 0;
}

/* It is no longer live, but its id still finds it until mapping_end. */
static void retire(struct mapping *mapping, enum mapping_fate fate)
{
	mapping->fate = fate;
	g_queue_unlink(&mapping->process->mappings, &mapping->link);
	mapping->end = mapping->process->last_time;
	mapping->end_site = mapping->process->unknown_site;
	mapping->ending_thread = NULL;
	unplace(mapping);
}

void mapping_end(struct mapping *mapping)
{
	struct process *process = mapping->process;

	if (mapping->has_ended)
		return;
	mapping->has_ended = true;
	NOTIFY(process->run, mapping_end, mapping);
	g_hash_table_remove(process->mappings_by_id, mapping);
	set_alike(mapping, (struct alike){0});
	mapping_unref(mapping);
}

static void end_now(struct mapping *mapping, enum mapping_fate fate)
{
	if (mapping->fate == FATE_LIVE)
		retire(mapping, fate);
	mapping_end(mapping);
}

static struct mapping *mapping_new(const struct step *step, uint64_t id)
{
	struct process *process = step->process;
	struct mapping *mapping = g_malloc(process->run->model->sizes.mapping);

	memset(mapping, 0, process->run->model->sizes.mapping);
	mapping->id = id;
	mapping->process = process;
	mapping->device = step->construct->device;
	mapping->variable = step->variable;
	mapping->site = process->unknown_site;
	mapping->entry = process->unknown_entry;
	mapping->image = process->unknown_image;
	mapping->begin = step->time;
	mapping->is_in_part = process->run->is_in_part;
	mapping->phase = phases_innermost(step->thread);
	mapping->references = 1;
	mapping->link.data = mapping;
	return mapping;
}

static void mapping_begin(struct step *step, struct mapping *mapping)
{
	struct process *process = step->process;

	if (step->mapping)
		end_now(step->mapping, FATE_UNSEEN);
	step->mapping = mapping;
	g_hash_table_add(process->mappings_by_id, mapping);
	g_queue_push_tail_link(&process->mappings, &mapping->link);
	place(mapping);
	count_as_live(mapping, mapping->has_creation);
	NOTIFY(process->run, mapping_begin, mapping);
}

void mapping_take_create(struct step *step)
{
	const struct event_map_create *event = EVENT_AS(map_create, step->event);
	struct mapping *mapping = mapping_new(step, event->mapping);

	if (!step->variable->is_defined)
		site_borrow_name(process_site(step->process, event->variable), event->name);
	mapping->kind = event->kind;
	mapping->site = step->construct->site;
	mapping->host = event->host;
	mapping->size = event->size;
	mapping->device_address = event->device_address;
	mapping->type = event->type;
	mapping->hold = !!(event->type & MAP_HOLD);
	mapping->count = !mapping->hold;
	mapping->has_creation = true;
	labels_take_creation(step, mapping);
	step->process->totals.mappings += event->kind == MAPPING_clause && mapping->is_in_part;
	mapping_begin(step, mapping);
}

/* One that was made before the trace, or in a gap. */
static void begin_from_item(struct step *step, const struct event_map_enter *event)
{
	struct mapping *mapping = mapping_new(step, event->mapping);

	mapping->kind = event->change == CHANGE_permanent ? MAPPING_global
			: event->type & MAP_POINTER	  ? MAPPING_pointer
							  : MAPPING_clause;
	mapping->host = event->host;
	mapping->size = event->size;
	mapping_begin(step, mapping);
}

void mapping_take_count(struct step *step)
{
	/* map_exit has the same fields. */
	const struct event_map_enter *event = EVENT_AS(map_enter, step->event);

	if (!step->mapping)
		begin_from_item(step, event);

	struct mapping *mapping = step->mapping;

	if (mapping->fate == FATE_LIVE)
		count_as_live(mapping, false);
	mapping->count = event->count;
	mapping->hold = event->hold;
	/* The compiler gives no name to the span of a struct's mapped members. */
	if (!mapping->variable->id && event->type & MAP_MEMBER)
		mapping->variable = step->variable;
	if (event->change == CHANGE_deleted && mapping->fate == FATE_LIVE) {
		retire(mapping, FATE_DELETED);
		mapping->end_site = step->construct->site;
		mapping->end_construct = step->construct->kind;
		mapping->ending_thread = step->thread;
	}
}

static void describe(struct mapping *mapping, const struct event_mapping_state *event)
{
	struct process *process = mapping->process;

	mapping->device = process_device(process, event->device);
	mapping->kind = event->kind;
	if (event->variable)
		mapping->variable = process_site(process, event->variable);
	mapping->site = process_site(process, event->site);
	mapping->entry = process_entry(process, event->entry);
	mapping->host = event->host;
	mapping->size = event->size;
	mapping->device_address = event->device_address;
	mapping->count = event->count;
	mapping->hold = event->hold;
	mapping->is_inherited = event->inherited;
	mapping_set_label(mapping, event->label);
}

/* A dump that was folded adds nothing to a trace that has every mapping's own events. */
static void take_listing(struct mapping *mapping, const struct step *step)
{
	const struct event_mapping_state *event = EVENT_AS(mapping_state, step->event);
	struct process *process = step->process;
	const bool is_each_known =
		process->level == LEVEL_ARGUMENT && process_is_whole_since(process, 0);
	const struct alike alike = {is_each_known ? 0 : event->alike, event->alike_size};

	if (mapping->fate == FATE_LIVE)
		mapping->last_listed = step->time;
	if (mapping->is_listed_at_exit)
		return;
	set_alike(mapping, alike);
	if (event->cause != STATE_exit)
		return;
	mapping->is_listed_at_exit = true;
	process->has_folded_exit_dump |= alike.count > 0;
}

void mapping_take_state(struct step *step)
{
	const struct event_mapping_state *event = EVENT_AS(mapping_state, step->event);
	struct mapping *mapping = step->mapping;

	if (!mapping) {
		mapping = mapping_new(step, event->mapping);
		describe(mapping, event);
		mapping_begin(step, mapping);
	} else if (mapping->fate == FATE_LIVE && !mapping_is_whole(mapping)) {
		const bool was_counted = mapping->counted_in == mapping->device->stretch.number;

		unplace(mapping);
		describe(mapping, event);
		place(mapping);
		count_as_live(mapping, was_counted);
	}
	take_listing(mapping, step);
}

void mapping_take_global(struct step *step)
{
	const struct event_global_bound *event = EVENT_AS(global_bound, step->event);

	if (!event->mapping || step->mapping)
		return;

	struct mapping *mapping = mapping_new(step, event->mapping);

	mapping->device = process_device(step->process, event->device);
	mapping->kind = MAPPING_global;
	mapping->entry = process_entry(step->process, event->entry);
	mapping->image = process_image(step->process, event->image);
	mapping->host = event->host;
	mapping->size = event->size;
	mapping->device_address = event->device_address;
	mapping->has_creation = !step->in_dump;
	mapping_begin(step, mapping);
}

void mappings_unload(struct process *process, const struct device *device,
		     const struct image *image)
{
	for (GList *link = process->mappings.head, *next; link; link = next) {
		struct mapping *mapping = link->data;

		next = link->next;
		if (mapping->kind == MAPPING_global && mapping->device == device &&
		    (mapping->image == image ||
		     (!mapping->image->id && mapping->entry->library == image->library)))
			end_now(mapping, FATE_UNLOADED);
	}
}

/*
 * One whose every event is in the trace needs no dump: another thread may be deleting it just now.
 */
void mappings_drop_unlisted(struct process *process, uint64_t dump_begin)
{
	for (GList *link = process->mappings.head, *next; link; link = next) {
		struct mapping *mapping = link->data;

		next = link->next;
		if (mapping->begin < dump_begin && mapping->last_listed < dump_begin &&
		    !mapping_is_whole(mapping))
			end_now(mapping, FATE_UNSEEN);
	}
}

void mappings_end_all(struct process *process)
{
	for (GList *link = process->mappings.head, *next; link; link = next) {
		next = link->next;
		end_now(link->data, FATE_LIVE);
	}
}
