#include "analysis/model/pass.h"

#include "analysis/model/internal.h"

#define SLOT_ALIGNMENT 8

/* Returns the offset of `size` more bytes at the end of an object of `*total` bytes. */
static uint32_t reserve(size_t *total, size_t size)
{
	const size_t offset = (*total + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;

	*total = offset + size;
	return (uint32_t)offset;
}

static void add_client(struct run *run, const struct analysis *analysis,
		       const struct options *options)
{
	struct model *model = run->model;
	const struct slot slot = {
		.process = reserve(&model->sizes.process, analysis->slot_sizes.process),
		.thread = reserve(&model->sizes.thread, analysis->slot_sizes.thread),
		.mapping = reserve(&model->sizes.mapping, analysis->slot_sizes.mapping),
		.site = reserve(&model->sizes.site, analysis->slot_sizes.site),
	};

	g_assert(model->client_count < MAX_ANALYSES);

	struct client *client = &model->clients[model->client_count++];

	*client = (struct client){
		analysis, analysis->create ? analysis->create(run, options, slot) : &client->slot,
		slot};
}

static void recording_free(void *data)
{
	struct recording *recording = data;

	id_map_clear(&recording->processes_by_pid, NULL);
	g_free(recording);
}

struct run *run_new(const struct analysis *const *analyses, const struct options *options,
		    struct side_info *info)
{
	struct run *run = g_new0(struct run, 1);
	struct model *model = run->model = g_new0(struct model, 1);

	run->processes = g_ptr_array_new_with_free_func(process_free);
	run->launches = info->launches;
	model->options = options;
	model->phase_names = g_hash_table_new(g_str_hash, g_str_equal);
	model->info = info;
	model->recordings = g_ptr_array_new_with_free_func(recording_free);
	model->strings = g_string_chunk_new(4096);
	model->report = report_new();
	model->sizes = (struct slot_sizes){sizeof(struct process), sizeof(struct thread),
					   sizeof(struct mapping), sizeof(struct site)};
	for (; *analyses; analyses++)
		add_client(run, *analyses, options);
	routes_build(model);
	return run;
}

static void end_constructs_and_mappings(struct process *process)
{
	FOR_EACH(struct thread, thread, process->threads)
		thread_drop_constructs(thread);
	mappings_end_all(process);
}

void run_free(struct run *run)
{
	struct model *model = run->model;

	FOR_EACH(struct process, process, run->processes)
		end_constructs_and_mappings(process);
	for (unsigned i = 0; i < model->client_count; i++)
		if (model->clients[i].analysis->destroy)
			model->clients[i].analysis->destroy(model->clients[i].self);
	g_clear_pointer(&model->report, report_free);
	g_ptr_array_unref(run->processes);
	g_ptr_array_unref(model->recordings);
	g_string_chunk_free(model->strings);
	side_info_free(model->info);
	g_hash_table_unref(model->phase_names);
	g_free(model);
	g_free(run);
}

struct recording *run_add_recording(struct run *run, const char *host, const char *path)
{
	struct recording *recording = g_new0(struct recording, 1);

	recording->host = run_intern(run, host);
	recording->info = side_info_recording(run->model->info, path);
	recording->level = LEVEL_ARGUMENT;
	if (run->model->is_damaged || (recording->info && recording->info->has_holes))
		recording_add_gap(recording, CHANNEL_BOTH, FOR_EVER);
	g_ptr_array_add(run->model->recordings, recording);
	return recording;
}

void run_add_damage(struct run *run, const char *sentence)
{
	struct model *model = run->model;

	model->is_damaged = true;
	report_add_loss(model->report, "%s", sentence);
	FOR_EACH(struct recording, recording, model->recordings)
		recording_add_gap(recording, CHANNEL_BOTH, FOR_EVER);
}

/* Returns whether a program failed. That says more than any guess at why it never offloaded. */
static bool report_early_failure(const struct run *run, struct report *report)
{
	FOR_EACH(const struct launch, launch, run->launches) {
		if (!launch->signal && !launch->exit_status)
			continue;
		report_add_loss(
			report,
			"The program %s %d before it reached the offtrace runtime, so nothing was checked; its own messages may say why.",
			launch->signal ? "died of signal" : "exited with status",
			launch->signal ?: launch->exit_status);
		return true;
	}
	return false;
}

static void report_no_program(const struct run *run, struct report *report)
{
	const struct side_info *info = run->model->info;

	FOR_EACH(const struct recording_info, recording, info->recordings)
		if (*recording->relay)
			report_add_loss(
				report,
				"The events went to the relay %s: make the report from its output folder.",
				recording->relay);
	if (report->is_complete && !report_early_failure(run, report))
		report_add_loss(
			report,
			"The program never reached the offtrace runtime, so nothing was checked. It does no offloading, or was built without clang's -fopenmp-targets, by GCC, or with a statically linked runtime.");
}

static void report_coverage(const struct run *run, struct report *report)
{
	const struct model *model = run->model;

	FOR_EACH(const char, loss, model->info->losses)
		report_add_loss(report, "%s", loss);
	FOR_EACH(struct recording, recording, model->recordings)
		recording_report(recording, report);
	if (!run->totals.processes && !model->info->is_share)
		report_no_program(run, report);
}

static void end_process(struct run *run, struct process *process)
{
	if (process->lacks_debug_info)
		report_add_hint(run->model->report,
				"Build with -g, and the report will name variables and lines.");
	stacks_finish_crash(process);
	phases_end_all(process);
	NOTIFY(run, process_end, process, run->model->report);
	end_constructs_and_mappings(process);
}

static void take_sum(struct totals *totals, const struct whole_sum *sum)
{
	struct traffic *traffic =
		sum->kind == SUM_TO_DEVICE ? &totals->to_device : &totals->from_device;

	if (sum->kind == SUM_KERNELS) {
		totals->launches += sum->count;
	} else if (sum->kind == SUM_MAPPINGS && sum->size_class == MAPPING_clause) {
		totals->mappings += sum->count;
	} else if (sum->kind == SUM_TO_DEVICE || sum->kind == SUM_FROM_DEVICE) {
		traffic->count += sum->count;
		traffic->bytes = add_capped(traffic->bytes, sum->bytes);
	}
}

/* The sums know nothing of time or of phases, so a part of the run has only its events. */
static void take_sums(struct process *process, struct report *report)
{
	const struct recording_info *info = process->recording->info;

	if (!info || !info->sums->len || process_is_whole_since(process, 0) ||
	    options_cut_the_run(process->run->model->options))
		return;
	FOR_EACH_ITEM(struct whole_sum, sum, info->sums) {
		if (sum->instance != process->instance)
			continue;
		if (!process->sums) {
			process->sums = g_ptr_array_new();
			process->totals = (struct totals){0};
		}
		g_ptr_array_add(process->sums, sum);
		take_sum(&process->totals, sum);
	}
	if (process->sums)
		report_add_caveat(
			report,
			"The totals, and the tables of copies, kernels and mappings by site, still count the whole run.");
}

static void add_process(struct report *report, struct process *process)
{
	static const char *const endings[] = {"unknown", "normal", "fatal_error", "signal",
					      "stopped"};
	const struct process_summary summary = {process->index,
						g_strdup(process->label),
						g_strdup(process->host),
						g_strdup(process->program),
						process->pid,
						process->rank,
						endings[process->ending],
						process->signal,
						process->exit_status,
						process->has_start};
	struct totals *totals = &report->totals;

	g_ptr_array_add(report->processes, g_memdup2(&summary, sizeof(summary)));
	take_sums(process, report);
	totals->launches += process->totals.launches;
	totals->mappings += process->totals.mappings;
	traffic_add(&totals->to_device, &process->totals.to_device);
	traffic_add(&totals->from_device, &process->totals.from_device);
}

static void summarize(const struct run *run, struct report *report)
{
	const struct model *model = run->model;
	const struct launch *first = element_or_null(run->launches, 0);

	report->totals = run->totals;
	report->start = run->start;
	report->end = run->now;
	report->nanoseconds = model->part_end - model->part_start;
	report->recordings = model->recordings->len;
	report->launches = run->launches->len;
	report->command = first ? g_strdup(first->command) : NULL;
	report->first_rank = first ? first->rank : 0;
	FOR_EACH(const struct launch, launch, run->launches)
		report->ranks = MAX(report->ranks, launch->ranks);
	FOR_EACH(struct process, process, run->processes)
		add_process(report, process);
}

static int compare_recordings(const void *a, const void *b)
{
	const struct recording_info *first = (*(struct process *const *)a)->recording->info;
	const struct recording_info *second = (*(struct process *const *)b)->recording->info;

	return g_strcmp0(first ? first->name : "", second ? second->name : "");
}

/* As they come when each host's recording is read apart. */
static void order_processes(const struct run *run)
{
	g_ptr_array_sort(run->processes, compare_recordings);
	for (unsigned i = 0; i < run->processes->len; i++)
		((struct process *)run->processes->pdata[i])->index = i;
}

struct report *run_draft(struct run *run)
{
	struct report *report = run->model->report;

	run->is_in_part = !options_cut_the_run(run->model->options);
	order_processes(run);
	processes_label(run);
	processes_find_endings(run);
	report_coverage(run, report);
	summarize(run, report);
	FOR_EACH(struct process, process, run->processes)
		end_process(run, process);
	NOTIFY(run, finish, report);
	phases_report_part(run, report);
	return g_steal_pointer(&run->model->report);
}

struct report *run_finish(struct run *run)
{
	const struct analysis *analyses[MAX_ANALYSES + 1] = {0};
	struct report *report = run_draft(run);

	for (unsigned i = 0; i < run->model->client_count; i++)
		analyses[i] = run->model->clients[i].analysis;
	report_conclude(report, analyses);
	return report;
}
