/* Which process and thread an event belongs to. */
#include "analysis/model/internal.h"

static void thread_free(void *data)
{
	struct thread *thread = data;

	for (struct construct *construct = &thread->outermost, *inner; construct;
	     construct = inner) {
		inner = construct->inner;
		g_free(construct->items);
		g_free(construct->queued);
		if (construct != &thread->outermost)
			g_free(construct);
	}
	g_free(thread);
}

static struct thread *thread_new(struct process *process, uint32_t tid)
{
	struct thread *thread = g_malloc0(process->run->model->sizes.thread);

	thread->process = process;
	thread->tid = tid;
	thread->index = process->threads->len;
	thread->construct = &thread->outermost;
	construct_reset(thread->construct, process);
	g_ptr_array_add(process->threads, thread);
	id_map_set(&process->threads_by_id, tid, thread);
	return thread;
}

static void process_label(struct process *process, bool with_pid, bool with_host)
{
	g_autoptr(GString) label = g_string_new(NULL);
	g_autofree char *program = g_path_get_basename(*process->program ? process->program : "?");

	if (process->rank >= 0)
		g_string_append_printf(label, "rank %d", process->rank);
	else
		g_string_append(label, program);
	if (process->rank < 0 || with_pid)
		g_string_append_printf(label, " (pid %u)", process->pid);
	if (with_host)
		g_string_append_printf(label, " on %s", process->host);
	process->label = run_intern(process->run, label->str);
}

static struct process *process_new(struct run *run, struct recording *recording, uint32_t pid)
{
	struct process *process = g_malloc0(run->model->sizes.process);

	process->run = run;
	process->recording = recording;
	process->index = run->processes->len;
	process->pid = pid;
	process->rank = -1;
	process->host = recording->host;
	process->program = "";
	process->level = recording->level;
	process->first_time = run->now;
	process->mappings_by_id = g_hash_table_new(hash_id_at, g_int64_equal);
	process->threads = g_ptr_array_new_with_free_func(thread_free);
	process->phases = g_array_new(false, false, sizeof(struct phase));
	process->exit_status = -1;
	names_init(process);
	process_label(process, false, false);
	g_ptr_array_add(run->processes, process);
	id_map_set(&recording->processes_by_pid, pid, process);
	NOTIFY(run, process_begin, process);
	return process;
}

void process_free(void *data)
{
	struct process *process = data;

	g_ptr_array_unref(process->threads);
	id_map_clear(&process->threads_by_id, NULL);
	g_hash_table_unref(process->mappings_by_id);
	id_map_clear(&process->alike_by_id, g_free);
	id_map_clear(&process->sites_by_kernel, NULL);
	tally_clear(&process->units);
	tally_clear(&process->sightings);
	tally_clear(&process->timed_sites);
	id_map_clear(&process->phases_seen, NULL);
	g_array_unref(process->phases);
	g_clear_pointer(&process->sums, g_ptr_array_unref);
	stacks_clear(process);
	labels_free(process);
	names_clear(process);
	g_free(process);
}

bool process_is_in_construct(const struct process *process)
{
	FOR_EACH(const struct thread, thread, process->threads)
		if (thread->construct->is_open)
			return true;
	return false;
}

/* A pid is kept by exec, and reused. */
static bool starts_another_process(const struct process *process, const struct event *event)
{
	if (event->type == EVENT_process_start)
		return EVENT_AS(process_start, event)->instance != process->instance;
	return event->type == EVENT_state_begin && process->instance &&
	       EVENT_AS(state_begin, event)->instance != process->instance;
}

struct thread *recording_thread(struct run *run, struct recording *recording,
				const struct event *event)
{
	struct process *process = id_map_get(&recording->processes_by_pid, event->pid);

	if (process && starts_another_process(process, event)) {
		process->is_replaced = true;
		process = NULL;
	}
	if (!process)
		process = process_new(run, recording, event->pid);
	return id_map_get(&process->threads_by_id, event->tid) ?: thread_new(process, event->tid);
}

#define TAKE_IDENTITY(process, identity) \
	do { \
		(process)->instance = (identity)->instance; \
		(process)->forked_from = (identity)->forked_from; \
		(process)->rank = (identity)->rank; \
		(process)->checks_data = (identity)->check_data; \
		(process)->host = run_intern((process)->run, (identity)->host); \
		(process)->program = run_intern((process)->run, (identity)->program); \
	} while (0)

void process_identify(struct process *process, const struct event *event)
{
	if (event->type == EVENT_process_start) {
		TAKE_IDENTITY(process, EVENT_AS(process_start, event));
		process->has_start = true;
	} else {
		TAKE_IDENTITY(process, EVENT_AS(state_begin, event));
	}
	process_label(process, false, false);
}

void processes_label(const struct run *run)
{
	struct id_map first_of_rank = {0};
	bool several_hosts = run->model->info->has_several_hosts;

	for (unsigned i = 1; i < run->processes->len; i++)
		several_hosts |= ((struct process *)run->processes->pdata[i])->host !=
				 ((struct process *)run->processes->pdata[0])->host;
	FOR_EACH(struct process, process, run->processes) {
		process_label(process, id_map_get(&first_of_rank, (uint64_t)process->rank),
			      several_hosts);
		id_map_set(&first_of_rank, (uint64_t)process->rank, process);
	}
	id_map_clear(&first_of_rank, NULL);
}
