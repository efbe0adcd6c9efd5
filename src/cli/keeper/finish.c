#include "src/cli/keeper/finish.h"

#include "src/cli/keeper/window.h"
#include "src/trace/channels.h"

/* Once a session has ended, the relay gives a live viewer no more of it. */
#define LIVE_VIEWER_US (G_USEC_PER_SEC / 2)

static void add_full_disk(struct recording *recording)
{
	recording_add_loss(recording, "disk_full",
			   "the trace's file system is full, so later events are missing");
}

static gboolean stop_session(struct recording *recording)
{
	if (recording_call(recording, recording->calls->stop, NULL))
		return TRUE;
	/* Nothing watches a borrowed daemon, so only this shows that it is gone. */
	if (recording->borrowed && recording->healthy)
		recording_give_up(recording, "daemon_died",
				  "the LTTng daemon or its session was ended by someone else");
	return FALSE;
}

/*
 * Whether the trace has fewer bytes of events than the writers handed to LTTng, for no known cause.
 */
static gboolean is_short_of_events(const struct recording *recording)
{
	const struct settings *settings = recording->settings;

	return !settings->flight_recorder && !settings->relay && !settings->attached &&
	       !recording->budget.removed &&
	       channels_event_bytes(recording->output) < writers_bytes(recording->writers);
}

static gboolean end_at_relay(struct recording *recording)
{
	salvage_mend(recording->salvage);
	if (!recording_call(recording, recording->calls->drain, NULL))
		return FALSE;
	g_usleep(LIVE_VIEWER_US);
	/* Destroying the session removes the rings, which hold what a lost relay did not take. */
	if (salvage_has_deaths(recording->salvage))
		return FALSE;
	if (!recording_call(recording, recording->calls->destroy, NULL))
		recording_give_up(recording, "relay_lost", "the connection to the relay broke");
	return TRUE;
}

/* Returns whether that has given the whole trace. */
static gboolean end_in_order(struct recording *recording)
{
	const struct settings *settings = recording->settings;

	/* As it stops, LTTng 2.16 may drop the whole packet in which a writer has died. */
	if (!settings->relay && !recording->borrowed && salvage_has_deaths(recording->salvage) &&
	    !writers_are_alive(recording->writers))
		return FALSE;
	if (!stop_session(recording))
		return FALSE;
	if (settings->relay)
		return end_at_relay(recording);
	if (salvage_has_deaths(recording->salvage))
		return FALSE;

	const gboolean is_written =
		settings->flight_recorder
			? window_take(recording, NULL)
			: recording_call(recording, recording->calls->drain, NULL) &&
				  !is_short_of_events(recording);

	if (is_written)
		recording_call(recording, recording->calls->destroy, NULL);
	return is_written;
}

static void salvage_rings(struct recording *recording)
{
	const struct settings *settings = recording->settings;
	struct salvage *salvage = recording->salvage;

	/* We cannot kill this consumer, so it must have done all that it can. */
	if (recording->borrowed && !settings->flight_recorder)
		recording_call(recording, recording->calls->drain, NULL);
	salvage_open_rings(salvage);
	daemon_kill(&recording->daemon);
	recording_release_room(recording);
	if (settings->flight_recorder)
		files_remove(recording->output);
	if (settings->relay && salvage_has_packets(salvage))
		recording_add_loss(
			recording, "relay_lost",
			"the last events did not reach the relay; they are in this folder");
	if (!settings->relay || salvage_has_packets(salvage))
		salvage_complete_trace(salvage, recording->output);
	if (recording->borrowed)
		recording_call(recording, recording->calls->destroy, NULL);
	else
		salvage_release_writers(salvage);
}

static void note_salvage(struct recording *recording)
{
	const struct salvage_result *result = salvage_result(recording->salvage);

	if (result->is_out_of_room)
		add_full_disk(recording);
	if (result->has_lost_events)
		recording_add_loss(
			recording, "unrecovered",
			"a process died inside an event, and events beside that one may be "
			"missing");
	if (result->has_unreadable_ring)
		recording_add_loss(
			recording, "unreadable_ring",
			"a process or a daemon died, and this LTTng's buffers have a layout "
			"that offtrace does not know, so the events in them are missing");
}

static void note_troubles(struct recording *recording)
{
	const struct writers *writers = recording->writers;

	if (writers_have(writers, TROUBLE_LOW_LIMIT))
		recording_add_loss(
			recording, "no_buffers",
			"a process was not recorded, as its limit on descriptors or on address "
			"space is too low (see 'ulimit -n' and 'ulimit -v')");
	if (writers_have(writers, TROUBLE_NO_BUFFERS))
		recording_add_loss(
			recording, "no_buffers",
			"a process was not recorded from its start, as LTTng gave it no buffers; "
			"the daemon may be out of descriptors (see 'ulimit -n')");
	if (writers_have(writers, TROUBLE_DISCONNECTED))
		recording_add_loss(
			recording, "disconnected",
			"a process took the number of one of LTTng's descriptors for a file of "
			"its own, so some of its later events may be missing");
}

static void note_shortfall(struct recording *recording)
{
	if (json_array_size(json_object_get(recording->side_file, "losses")) ||
	    !is_short_of_events(recording))
		return;
	if (recording_is_out_of_room(recording))
		add_full_disk(recording);
	else
		recording_add_loss(recording, "unrecovered",
				   "LTTng took events that it did not write, so some are missing");
}

static const char *describe_budget(const struct budget *budget)
{
	if (budget->is_short_of_room)
		return budget->asked == BUDGET_DEFAULT ? "a tenth of the room on its disk"
						       : "most of the room on its disk";
	return budget->asked == BUDGET_DEFAULT ? "its default budget" : "its budget";
}

static void keep_to_budget(struct recording *recording)
{
	struct budget *budget = &recording->budget;

	if (recording->settings->flight_recorder)
		return;
	budget->limit = MAX(budget->limit, SMALLEST_BUDGET);
	budget_trim_finally(budget, recording->output);
	if (!budget->removed)
		return;

	g_autofree char *limit = g_format_size(budget->limit);
	g_autofree char *removed = g_format_size(budget->removed);
	json_t *loss = recording_add_loss(
		recording, "max_size",
		"the trace reached %s (%s), so %s of events between its beginning and its end are "
		"missing; --max-size sets the budget, and '--max-size none' lifts it",
		describe_budget(budget), limit, removed);

	json_object_set_new(loss, "shown_by_streams", json_boolean(!budget->has_hidden_gap));
}

static void end_session(struct recording *recording)
{
	recording_release_some_room(recording);
	writers_allow(recording->writers, G_MAXUINT64);
	if (!recording->healthy || !end_in_order(recording))
		salvage_rings(recording);
	daemon_kill(&recording->daemon);
	note_salvage(recording);
	note_troubles(recording);
	note_shortfall(recording);
	recording_forget_retries(recording);
	keep_to_budget(recording);
	channels_tidy(recording->output);
	files_take_ownership(recording->output);
	if (recording->settings->flight_recorder)
		files_remove(recording->session.output);
	recording->active = FALSE;
	recording->healthy = FALSE;
}

void recording_finish(struct recording *recording)
{
	if (recording->active)
		end_session(recording);
	daemon_kill(&recording->daemon);
	recording_release_room(recording);
	recording_publish(recording, "finished");
	g_clear_pointer(&recording->salvage, salvage_free);
	g_clear_pointer(&recording->writers, writers_free);
	workspace_destroy(&recording->workspace);
	workspace_sweep();
	g_free(recording->output);
	g_free((char *)recording->session.output);
	g_free((char *)recording->daemon.log);
}
