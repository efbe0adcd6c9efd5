#include "analysis/model/internal.h"

/* Routines that a kernel calls nest once. Anything much deeper comes from a damaged trace. */
#define MAX_DEPTH 8

const char *construct_name(enum construct_kind kind)
{
	switch (kind) {
	case CONSTRUCT_enter_data:
		return "target enter data";
	case CONSTRUCT_exit_data:
		return "target exit data";
	case CONSTRUCT_update:
		return "target update";
	default:
		return ENUM_LABEL(construct_kind, kind);
	}
}

void construct_reset(struct construct *construct, struct process *process)
{
	construct->is_open = false;
	construct->kind = CONSTRUCT_target;
	construct->nowait = false;
	construct->has_launched = false;
	construct->device = process->unknown_device;
	construct->site = process->unknown_site;
	construct->kernel = process->unknown_entry;
}

void construct_release_items(struct construct *construct, const struct thread *thread)
{
	for (size_t i = 0; i < construct->item_count; i++) {
		struct mapping *mapping = construct->items[i].mapping;

		if (!mapping)
			continue;
		if (mapping->fate == FATE_DELETED && mapping->ending_thread == thread)
			mapping_end(mapping);
		mapping_unref(mapping);
	}
	construct->item_count = 0;
}

static void pop(struct thread *thread)
{
	struct construct *construct = thread->construct;

	construct_release_items(construct, thread);
	construct_reset(construct, thread->process);
	if (construct->outer)
		thread->construct = construct->outer;
}

void construct_close(struct thread *thread)
{
	operations_abandon(thread);
	pop(thread);
}

void thread_drop_constructs(struct thread *thread)
{
	do {
		operations_drop(thread, thread->construct);
		pop(thread);
	} while (thread->construct->is_open);
}

static void push(struct thread *thread)
{
	struct construct *outer = thread->construct;

	if (!outer->inner) {
		outer->inner = g_new0(struct construct, 1);
		outer->inner->outer = outer;
		outer->inner->depth = outer->depth + 1;
	}
	thread->construct = outer->inner;
}

/* A thread id that is used again counts from 1. */
static bool skips_constructs(const struct thread *thread, uint32_t serial)
{
	return thread->serial && serial != thread->serial + 1 && serial != 1;
}

static void note_skip(const struct step *step)
{
	struct process *process = step->process;

	if (process_is_whole_since(process, step->thread->last_construct_time))
		process->recording->has_unexplained_gap = true;
	process->whole_since = step->time;
}

/* Whether the open construct is really still under way, and has not only lost its end. */
static bool nests(const struct step *step, uint32_t serial)
{
	const struct construct *open = step->construct;

	return open->is_open && open->depth < MAX_DEPTH && serial == step->thread->serial + 1 &&
	       (open->launch.kind || process_is_whole_since(step->process, open->begin));
}

static void make_room(const struct step *step, uint32_t serial)
{
	struct thread *thread = step->thread;

	if (skips_constructs(thread, serial))
		note_skip(step);
	if (nests(step, serial))
		push(thread);
	else
		do
			construct_close(thread);
		while (thread->construct->is_open);
	thread->serial = serial;
	thread->last_construct_time = step->time;
}

void construct_take_begin(struct step *step)
{
	const struct event_construct_begin *event = EVENT_AS(construct_begin, step->event);
	struct process *process = step->process;
	struct site *site = process_site(process, event->site);

	make_room(step, event->serial);
	step->construct = step->thread->construct;
	step->construct->is_open = true;
	step->construct->kind = event->kind;
	step->construct->nowait = event->nowait;
	step->construct->device = process_device(process, event->device);
	step->construct->site = site;
	step->construct->kernel = process_entry(process, event->kernel);
	step->construct->begin = step->time;
	if (!site->is_defined)
		site_borrow_place(site, event->where);
	else if (!site->line && event->kind <= CONSTRUCT_update)
		process->lacks_debug_info = true;
	process_count(process);
}

void construct_add_item(const struct step *step, enum copy copy)
{
	struct construct *construct = step->construct;
	const bool is_miss = step->event->type == EVENT_map_miss;
	struct item *item;

	if (construct->item_count == construct->item_capacity) {
		construct->item_capacity = 2 * construct->item_capacity + 4;
		construct->items = g_renew(struct item, construct->items, construct->item_capacity);
	}
	item = &construct->items[construct->item_count++];
	item->event = step->event->type;
	item->mapping = is_miss ? NULL : mapping_ref(step->mapping);
	item->variable = step->variable;
	item->copy = copy;
	if (item->event == EVENT_map_create) {
		item->host = step->mapping->host;
		item->size = step->mapping->size;
		item->type = step->mapping->type;
	} else {
		/* The other three begin with the same fields. */
		const struct event_map_miss *event = EVENT_AS(map_miss, step->event);

		item->host = event->host;
		item->size = event->size;
		item->type = event->type;
	}
}
