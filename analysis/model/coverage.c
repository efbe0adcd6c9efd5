#include "analysis/model/coverage.h"

#include "analysis/util/words.h"

void recording_set_enabled(struct recording *recording, const bool *is_enabled)
{
	/* Later versions add events, so only those on which the model rests are required. */
	static const enum event_type required[] = {
		EVENT_process_start,
		EVENT_process_end,
		EVENT_state_begin,
		EVENT_state_end,
		EVENT_mapping_state,
		EVENT_error,
		EVENT_site,
		EVENT_entry,
		EVENT_library_register,
		EVENT_construct_begin,
		EVENT_construct_end,
		EVENT_launch_begin,
		EVENT_launch_end,
		EVENT_map_create,
		EVENT_map_enter,
		EVENT_map_exit,
		EVENT_transfer,
	};

	recording->level = LEVEL_LIFECYCLE;
	for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++)
		if (is_enabled[type])
			recording->level = MAX(recording->level, event_classes[type].level);
	recording->is_selection = false;
	for (size_t i = 0; i < G_N_ELEMENTS(required); i++)
		recording->is_selection |= !is_enabled[required[i]] &&
					   event_classes[required[i]].level <= recording->level;
}

/* The launcher knows whether a ring wrapped. Without its word, the streams' beginnings tell. */
static bool may_be_window(const struct recording *recording)
{
	return !recording->info || recording->info->has_wrapped;
}

void recording_add_stream(struct recording *recording, unsigned channels)
{
	if (!may_be_window(recording))
		return;
	recording->lifecycle.late_streams += !!(channels & CHANNEL_LIFECYCLE);
	recording->steps.late_streams += !!(channels & CHANNEL_STEPS);
}

void recording_start_stream(struct recording *recording, unsigned channels, uint64_t time)
{
	if (!may_be_window(recording))
		return;
	recording->lifecycle.late_streams -= !!(channels & CHANNEL_LIFECYCLE);
	recording->steps.late_streams -= !!(channels & CHANNEL_STEPS);
	if (recording->event_count) {
		recording->window_start = time;
		recording_add_gap(recording, channels, time);
	}
}

void recording_add_gap(struct recording *recording, unsigned channels, uint64_t until)
{
	if (channels & CHANNEL_LIFECYCLE)
		recording->lifecycle.lost_until = MAX(recording->lifecycle.lost_until, until);
	if (channels & CHANNEL_STEPS)
		recording->steps.lost_until = MAX(recording->steps.lost_until, until);
}

void recording_place_lost_packets(struct recording *recording, uint64_t from, uint64_t until)
{
	recording->packets_lost_from = MIN(recording->packets_lost_from ?: from, from);
	recording->packets_lost_until = MAX(recording->packets_lost_until, until);
}

static bool coverage_is_whole_since(const struct coverage *coverage, uint64_t time)
{
	return !coverage->late_streams && coverage->lost_until <= time &&
	       coverage->lost_until != FOR_EVER;
}

static void report_window(const struct recording *recording, struct report *report)
{
	const char *counted = recording->info && recording->info->sums->len
				      ? ""
				      : " Totals and tables count only what is left.";

	if (recording->window_start)
		report_add_loss(
			report,
			"The trace is a window: the ring buffers of %s hold every event of only the last %s.%s",
			recording->host,
			DURATION_TEXT(recording->last_time -
				      MIN(recording->last_time, recording->window_start)),
			counted);
	else if (recording->info && recording->info->has_wrapped)
		report_add_loss(
			report,
			"The trace is a window: the ring buffers of %s have overwritten older events.%s",
			recording->host, counted);
}

static void report_lost_packets(const struct recording *recording, struct report *report)
{
	const uint64_t start = recording->first_time;
	const char *packets = COUNT_TEXT(recording->lost_packets, "packet");

	if (recording->packets_lost_until <= start)
		report_add_loss(report, "The trace of %s lacks %s of events.", recording->host,
				packets);
	else
		report_add_loss(report,
				"The trace of %s lacks %s of events, between %s and %s of the run.",
				recording->host, packets,
				DURATION_TEXT(MAX(recording->packets_lost_from, start) - start),
				DURATION_TEXT(recording->packets_lost_until - start));
}

static void report_losses(const struct recording *recording, struct report *report)
{
	if (recording->lost_events)
		report_add_loss(report, "Full buffers on %s dropped %s.", recording->host,
				COUNT_TEXT(recording->lost_events, "event"));
	if (recording->lost_packets)
		report_lost_packets(recording, report);
	if (recording->unknown_events)
		report_add_loss(
			report,
			"%s could not be understood: the trace is damaged, or from a newer offtrace.",
			COUNT_TEXT(recording->unknown_events, "event"));
	if (recording->has_unexplained_gap)
		report_add_loss(
			report,
			"Some constructs on %s are missing: the recording was paused or filtered, or the trace is damaged.",
			recording->host);
	if (recording->is_selection && recording->event_count)
		report_add_loss(
			report,
			"The recording enabled only some events; enable 'omptarget:*' for a full report.");
}

static void report_level(const struct recording *recording, struct report *report)
{
	if (recording->level == LEVEL_LIFECYCLE)
		report_add_caveat(
			report,
			"Only lifecycle events were recorded, so constructs, kernels and copies are unknown, and mappings are known only where the runtime listed them.");
	else if (recording->level == LEVEL_CONSTRUCT)
		report_add_caveat(
			report,
			"Map items were not recorded, so copies and reference counts are unknown, and mappings are known only where the runtime listed them.");
}

void recording_report(const struct recording *recording, struct report *report)
{
	report_window(recording, report);
	report_losses(recording, report);
	if (recording->event_count)
		report_level(recording, report);
}

/* The time from which to ask the recording, or FOR_EVER if the process began before the trace. */
static uint64_t clamp_to_start(const struct process *process, uint64_t time)
{
	if (time >= process->first_time)
		return time;
	return process->has_start ? process->first_time : FOR_EVER;
}

bool process_lifecycle_is_whole_since(const struct process *process, uint64_t time)
{
	const uint64_t since = clamp_to_start(process, time);

	return since != FOR_EVER && !process->recording->is_selection &&
	       coverage_is_whole_since(&process->recording->lifecycle, since);
}

bool process_is_whole_since(const struct process *process, uint64_t time)
{
	const uint64_t since = clamp_to_start(process, time);

	return process_lifecycle_is_whole_since(process, time) && process->whole_since <= since &&
	       coverage_is_whole_since(&process->recording->steps, since);
}
