#include "src/cli/record/recording.h"

#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/message.h"
#include "src/cli/record/addresses.h"
#include "src/cli/record/files.h"
#include "src/cli/record/source_lines.h"
#include "src/cli/record/trace.h"

/* Kept on the disk until the end, so that a full one still has room for the metadata and facts. */
#define RESERVE_SIZE (256 * KIB)
/* Once a session has ended, the relay gives a live viewer no more of it. */
#define LIVE_VIEWER_US (G_USEC_PER_SEC / 2)
/* LTTng-UST sleeps for 5 s between some of its attempts to connect. */
#define ARRIVAL_SECONDS 12
/* After this long without an answer, the daemon drops a process. */
#define DAEMON_PATIENCE_US (5 * G_USEC_PER_SEC)
/* What --max-size leaves for the facts. */
#define FACTS_SIZE (64 * KIB)

void recording_add_loss(struct recording *recording, const char *cause, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	facts_add_loss(recording->facts, cause, message);
}

gboolean recording_call(struct recording *recording, daemon_call_fn *call, GError **error)
{
	g_autoptr(GError) failure = NULL;

	if (!recording->healthy)
		return cli_set_error(error, "the recording has ended; the trace's report says why");
	if (daemon_call(&recording->daemon, call, &recording->session, &failure))
		return TRUE;
	if (g_error_matches(failure, G_SPAWN_ERROR, DAEMON_NO_ANSWER)) {
		recording->healthy = FALSE;
		recording_add_loss(recording, "daemon_stalled", "%s, so the recording was ended",
				   failure->message);
	}
	g_propagate_error(error, g_steal_pointer(&failure));
	return FALSE;
}

/* The daemon would take a process that a debugger or Ctrl-Z has stopped for dead, and drop it. */
void recording_dump_state(struct recording *recording)
{
	const char *rings = recording->workspace.rings;
	gint64 start = g_get_monotonic_time();

	if (!recording->healthy || process_any_stopped_maps(rings))
		return;
	recording_call(recording, session_dump_state, NULL);
	if (g_get_monotonic_time() - start >= DAEMON_PATIENCE_US && process_any_stopped_maps(rings))
		recording_add_loss(
			recording, "disconnected",
			"a process was stopped while LTTng was talking to it, so some of "
			"its later events may be missing");
}

static json_t *first_facts(const struct settings *settings)
{
	json_t *facts = facts_new("recording");

	json_object_update_new(facts, json_pack("{ss ss s[]}", "state", "recording", "events",
						settings_level_name(settings->level), "losses"));
	if (settings->flight_recorder)
		json_object_set_new(facts, "flight_recorder",
				    json_integer((json_int_t)settings->ring_size));
	if (settings->relay)
		json_object_set_new(facts, "relay", facts_text(settings->relay));
	return facts;
}

/* Only those characters that LTTng allows in the name of a session. */
static char *make_name(void)
{
	char *name = g_strdup_printf("recording-%s-%d", g_get_host_name(), getpid());

	return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
}

static char *private_path(const struct recording *recording, const char *purpose)
{
	return g_strdup_printf("%s/.%s.%s", recording->folder, recording->name, purpose);
}

static void reserve_space(const struct recording *recording)
{
	g_autofree char *path = private_path(recording, "reserve");
	static char zeros[RESERVE_SIZE];

	g_file_set_contents_full(path, zeros, RESERVE_SIZE, G_FILE_SET_CONTENTS_NONE, S_IRUSR,
				 NULL);
}

static void release_space(const struct recording *recording)
{
	g_autofree char *path = private_path(recording, "reserve");

	unlink(path);
}

static gboolean find_daemon(struct recording *recording, GError **error)
{
	struct daemon *daemon = &recording->daemon;
	const char *given_home = recording->settings->lttng_home;

	daemon->home = given_home ?: recording->workspace.home;
	daemon->log = g_build_filename(recording->workspace.home, "log", NULL);
	recording->borrowed = given_home && daemon_call(daemon, session_daemon_answers, NULL, NULL);
	return recording->borrowed || daemon_start(daemon, recording->workspace.rings, error);
}

/* The call is repeated because any other daemon of this user withdraws it as it ends. */
static gboolean await_attached(struct recording *recording, GError **error)
{
	for (int second = 0; second < ARRIVAL_SECONDS && recording->healthy; second++) {
		daemon_announce(TRUE);
		if (recording_call(recording, session_await_arrival, NULL))
			return TRUE;
	}
	return cli_set_error(error, "process %d did not connect to LTTng in %d s; is it stopped?",
			     recording->settings->attached, ARRIVAL_SECONDS);
}

static gboolean start_session(struct recording *recording, GError **error)
{
	recording->session = (struct session){
		.name = recording->name,
		.settings = recording->settings,
		.buffers = recording->workspace.buffers,
		/* Should a borrowed daemon freeze, we could not end it to set the program free. */
		.blocks = !recording->settings->flight_recorder && !recording->borrowed,
		.rings = recording->workspace.rings,
		.output = recording->settings->flight_recorder ? private_path(recording, "snapshot")
							       : g_strdup(recording->output),
	};
	recording->rings = ring_set_new(recording->workspace.rings);
	recording->healthy = TRUE;
	recording->active = TRUE;
	if (!recording_call(recording, session_start, error))
		return FALSE;
	daemon_count_members(&recording->daemon);
	return !recording->settings->attached || await_attached(recording, error);
}

gboolean recording_start(struct recording *recording, const char *folder,
			 const struct settings *settings, GError **error)
{
	g_autoptr(GError) shortage = NULL;

	*recording =
		(struct recording){folder, settings, make_name(), .facts = first_facts(settings)};
	recording->output = g_build_filename(folder, recording->name, NULL);
	if (!facts_write(recording->facts, folder, recording->name, error))
		return FALSE;
	if (workspace_create(&recording->workspace, settings, &shortage)) {
		reserve_space(recording);
		return find_daemon(recording, error) && start_session(recording, error);
	}
	if (settings->attached)
		return cli_set_error(error, "cannot record: %s", shortage->message);
	recording_add_loss(recording, "no_buffers", "nothing was recorded: %s", shortage->message);
	return TRUE;
}

void recording_publish(struct recording *recording, const char *state)
{
	json_object_set_new(recording->facts, "state", json_string(state));
	json_object_set_new(recording->facts, "files", trace_list_files(recording->output));
	if (recording->settings->flight_recorder)
		trace_describe_window(recording->output, recording->facts);
	/* The lines may take long, and are worth less than the rest. */
	facts_write(recording->facts, recording->folder, recording->name, NULL);
	if (!recording->workspace.home)
		return;

	json_t *addresses = addresses_collect(recording->output, recording->workspace.home);

	source_lines_resolve(addresses);
	json_object_set_new(recording->facts, "addresses", addresses);
	facts_write(recording->facts, recording->folder, recording->name, NULL);
}

/* Afterwards no daemon writes to the output any more. */
static void stop_session(struct recording *recording)
{
	const struct settings *settings = recording->settings;

	/* Stopping takes 200 ms, and serves only to keep writers out and to flush to a relay. */
	gboolean stopped = (recording->deserted && !settings->relay) ||
			   recording_call(recording, session_stop, NULL);

	/* Nothing watches a borrowed daemon, so only this shows that it is gone. */
	if (!stopped && recording->borrowed && recording->healthy) {
		recording->healthy = FALSE;
		recording_add_loss(recording, "daemon_died",
				   "the LTTng daemon or its session was ended by someone else, so "
				   "later events are missing");
	}
	if (settings->relay || (recording->borrowed && !settings->flight_recorder))
		recording_call(recording, session_drain, NULL);
	if (settings->relay && recording->healthy)
		g_usleep(LIVE_VIEWER_US);
	ring_set_refresh(recording->rings);
	daemon_kill(&recording->daemon);
}

static void add_full_disk(struct recording *recording)
{
	recording_add_loss(recording, "disk_full",
			   "the trace's file system is full, so later events are missing");
}

static void empty_rings(struct recording *recording)
{
	if (!ring_set_has_packets(recording->rings) && recording->settings->relay)
		return;
	if (recording->settings->relay)
		recording_add_loss(
			recording, "relay_lost",
			"the last events did not reach the relay; they are in this folder");
	if (recording->settings->flight_recorder)
		files_remove(recording->output);

	enum salvage result = ring_set_salvage(recording->rings, recording->output);

	release_space(recording);
	trace_drop_indexes(recording->output);
	trace_drop_empty_streams(recording->output);
	if (!ring_set_copy_metadata(recording->rings, recording->output) ||
	    result == SALVAGE_NO_ROOM)
		add_full_disk(recording);
	if (result == SALVAGE_GAPS)
		recording_add_loss(
			recording, "unrecovered",
			"a process died inside an event, and later events on that CPU are missing");
}

/* Some failures reach us only as lines of the daemons' log. */
static void read_log(struct recording *recording)
{
	g_autofree char *shortage = daemon_log_find(
		&recording->daemon,
		"Cannot allocate memory|Error creating UST "
		"channel|sending (channel|stream)|Exhausted number of|Communication time out");

	if (daemon_log_count(&recording->daemon, LOG_DISK_FULL))
		add_full_disk(recording);
	if (shortage)
		recording_add_loss(
			recording, "no_buffers",
			"a process may have gone unrecorded, as it got no trace buffers (%s)",
			shortage);
}

static void cut_to_size(struct recording *recording)
{
	guint64 limit = recording->settings->max_size;
	g_autofree char *size = g_format_size(limit);

	if (limit && trace_cut_to_size(recording->output, limit - FACTS_SIZE))
		recording_add_loss(recording, "max_size",
				   "the trace reached --max-size (%s), so later events are missing",
				   size);
}

static void end_session(struct recording *recording)
{
	stop_session(recording);
	empty_rings(recording);
	if (recording->borrowed)
		recording_call(recording, session_destroy, NULL);
	else
		ring_set_make_room(recording->rings);
	read_log(recording);
	cut_to_size(recording);
	files_take_ownership(recording->output);
	if (recording->settings->flight_recorder)
		files_remove(recording->session.output);
	g_clear_pointer(&recording->rings, ring_set_free);
	recording->active = FALSE;
	recording->healthy = FALSE;
}

void recording_finish(struct recording *recording)
{
	if (recording->active)
		end_session(recording);
	release_space(recording);
	recording_publish(recording, "finished");
	workspace_destroy(&recording->workspace);
	g_free(recording->output);
	g_free((char *)recording->session.output);
	g_free((char *)recording->daemon.log);
}

void recording_discard(const struct recording *recording)
{
	g_autofree char *events = g_build_filename(recording->folder, recording->name, NULL);
	g_autofree char *facts = g_strconcat(events, ".json", NULL);

	files_remove(events);
	files_remove(facts);
}
