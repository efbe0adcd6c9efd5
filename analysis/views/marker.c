#include "analysis/views/marker.h"

/* A device's memory: the mappings that own some, and the blocks of omp_target_alloc. */
struct gauge {
	const struct device *device;
	const struct process *process;
	uint64_t bytes, since;
	struct id_map block_sizes; /* By address, because omp_target_free gives no size. */
};

void marker_clear(struct marker *marker)
{
	TALLY_FOR_EACH(struct gauge, gauge, &marker->gauges)
		id_map_clear(&gauge->block_sizes, NULL);
	tally_clear(&marker->gauges);
}

const char *mark_name(const struct mark *mark)
{
	const char *name = mark->title;

	if (mark->entry && mark->entry->is_defined)
		name = mark->entry->name;
	else if (mark->variable && *mark->variable->name)
		name = mark->variable->name;
	return mark->site ? process_title(mark->site->process, name) : name;
}

static void draw(struct marker *marker, struct mark *mark, uint64_t start, uint64_t end)
{
	const uint64_t origin = marker->run->start;

	mark->start = MAX(start, origin) - origin;
	mark->end = MAX(MAX(start, end), origin) - origin;
	marker->draw(marker, mark);
}

static struct gauge *gauge_of(struct marker *marker, const struct process *process,
			      const struct device *device)
{
	struct gauge *gauge = TALLY_GET(&marker->gauges, struct gauge, &device);

	gauge->process = process;
	return gauge;
}

static void gauge_change(struct marker *marker, struct gauge *gauge, uint64_t time, uint64_t added,
			 uint64_t removed)
{
	struct mark level = {.kind = MARK_MEMORY,
			     .process = gauge->process,
			     .device = gauge->device,
			     .bytes = gauge->bytes,
			     .title = "memory"};

	if (gauge->since && time > gauge->since)
		draw(marker, &level, gauge->since, time);
	gauge->since = MAX(gauge->since, time);
	gauge->bytes = add_capped(gauge->bytes, added);
	gauge->bytes -= MIN(gauge->bytes, removed);
}

static void gauge_block(struct marker *marker, const struct operation *operation)
{
	struct gauge *gauge = gauge_of(marker, operation->thread->process, operation->device);
	const uint64_t address = operation->device_address;
	const uint64_t removed = GPOINTER_TO_SIZE(id_map_get(&gauge->block_sizes, address));
	const uint64_t added = operation->kind == OPERATION_ALLOCATE ? operation->size : 0;

	if (added)
		id_map_set(&gauge->block_sizes, address, GSIZE_TO_POINTER(added));
	else if (removed)
		id_map_remove(&gauge->block_sizes, address);
	gauge_change(marker, gauge, operation->issued, added, removed);
}

static void draw_construct(struct marker *marker, const struct thread *thread,
			   const struct construct *construct, uint64_t end)
{
	struct mark mark = {.kind = MARK_CONSTRUCT,
			    .process = thread->process,
			    .device = construct->device,
			    .thread = thread,
			    .site = construct->site,
			    .title = construct_name(construct->kind)};

	if (construct->is_open)
		draw(marker, &mark, construct->begin, end);
}

static void describe_copy(struct mark *mark, const struct operation *copy)
{
	mark->kind = copy->direction == DIRECTION_to_device	? MARK_TO_DEVICE
		     : copy->direction == DIRECTION_from_device ? MARK_FROM_DEVICE
								: MARK_BETWEEN_DEVICES;
	mark->variable = copy->variable;
	mark->title = "copy";
}

/* Returns false for what is not drawn: waits, and the runtime's own pointer updates. */
static bool describe_operation(struct mark *mark, const struct operation *operation)
{
	switch (operation->kind) {
	case OPERATION_COPY:
		describe_copy(mark, operation);
		return operation->cause != CAUSE_pointer;
	case OPERATION_KERNEL:
		mark->kind = MARK_KERNEL;
		mark->entry = operation->kernel;
		mark->title = "kernel";
		return true;
	case OPERATION_ALLOCATE:
		mark->kind = MARK_ALLOCATION;
		mark->title = "allocate";
		return true;
	case OPERATION_FREE:
		mark->kind = MARK_RELEASE;
		mark->title = "free";
		return true;
	default:
		return false;
	}
}

static void draw_operation(struct marker *marker, const struct operation *operation, uint64_t start,
			   uint64_t end)
{
	struct mark mark = {.device = operation->device,
			    .bytes = operation->size,
			    .thread = operation->thread,
			    .site = operation->site};

	if (!describe_operation(&mark, operation))
		return;
	mark.process = operation->thread->process;
	draw(marker, &mark, start, end);
}

void marker_on_construct_end(void *self, const struct step *step)
{
	draw_construct(self, step->thread, step->construct, step->time);
}

void marker_on_operation(void *self, const struct operation *operation)
{
	const bool is_memory =
		operation->kind == OPERATION_ALLOCATE || operation->kind == OPERATION_FREE;

	draw_operation(self, operation, operation->start,
		       add_capped(operation->start, operation->duration));
	if (is_memory && operation->purpose == PURPOSE_api && operation->memory_kind != MEMORY_host)
		gauge_block(self, operation);
}

void marker_on_mapping_begin(void *self, struct mapping *mapping)
{
	if (mapping->kind != MAPPING_associated)
		gauge_change(self, gauge_of(self, mapping->process, mapping->device),
			     mapping->begin, mapping->size, 0);
}

void marker_on_mapping_end(void *self, struct mapping *mapping)
{
	const bool is_live = mapping->fate == FATE_LIVE;
	/* Not mapping->end: a deleted one keeps its memory through the copy that follows. */
	const uint64_t end = mapping->process->last_time;
	struct mark mark = {.kind = MARK_MAPPING,
			    .process = mapping->process,
			    .device = mapping->device,
			    .bytes = mapping->size,
			    .site = mapping->site,
			    .variable = mapping->variable,
			    .entry = mapping->entry,
			    .mapping = mapping,
			    .title = UNNAMED};

	draw(self, &mark, mapping->begin, end);
	if (!is_live && mapping->kind != MAPPING_associated)
		gauge_change(self, gauge_of(self, mapping->process, mapping->device), end, 0,
			     mapping->size);
}

void marker_on_phase_end(void *self, const struct process *process, const struct phase *phase,
			 uint64_t time)
{
	struct mark mark = {.kind = MARK_PHASE,
			    .process = process,
			    .thread = phase->thread,
			    .phase = phase,
			    .title = phase->name};

	draw(self, &mark, phase->begin, time);
}

static void draw_ending(struct marker *marker, const struct process *process)
{
	struct mark mark = {.kind = MARK_ENDING,
			    .process = process,
			    .thread = process->crash.thread ?: process->threads->pdata[0],
			    .site = process->crash.statement,
			    .title = process->ending == ENDING_STOPPED ? "stopped" : "crash"};

	if (process->ending > ENDING_NORMAL)
		draw(marker, &mark, process->last_time, process->last_time);
}

/* What a crash or the end of the recording cut short lasts to the end of the trace. */
static void draw_unfinished(struct marker *marker, const struct thread *thread)
{
	const uint64_t end = marker->run->now;

	draw_operation(marker, &thread->copy, thread->copy.issued, end);
	for (const struct construct *at = thread->construct; at; at = at->outer) {
		for (size_t i = 0; i < at->queued_count; i++)
			draw_operation(marker, &at->queued[i], at->queued[i].issued, end);
		draw_operation(marker, &at->launch, at->launch.issued, end);
		draw_construct(marker, thread, at, end);
	}
}

void marker_on_process_end(void *self, struct process *process, G_GNUC_UNUSED struct report *report)
{
	FOR_EACH(struct thread, thread, process->threads)
		draw_unfinished(self, thread);
	draw_ending(self, process);
}

void marker_on_finish(void *self, G_GNUC_UNUSED struct report *report)
{
	struct marker *marker = self;

	TALLY_FOR_EACH(struct gauge, gauge, &marker->gauges)
		gauge_change(marker, gauge, MAX(gauge->process->last_time, gauge->since + 1), 0, 0);
}
