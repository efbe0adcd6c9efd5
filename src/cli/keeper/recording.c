#include "src/cli/keeper/recording.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "src/cli/keeper/addresses.h"
#include "src/cli/keeper/source_lines.h"
#include "src/cli/layout.h"
#include "src/trace/channels.h"
#include "src/trace/failure.h"
#include "src/util/printing.h"

/* Kept on the disk until the end, so that a full one still has room for the metadata. */
#define RESERVE_SIZE (192 * KIB)
#define PROBE_SIZE (1 * MIB)
/* LTTng-UST sleeps for 5 s between some of its attempts to connect. */
#define ARRIVAL_SECONDS 12
#define FIRST_DUMP_MS 2000
/* After this long without an answer, the daemon drops a process. */
#define DAEMON_PATIENCE_US (5 * G_USEC_PER_SEC)

json_t *recording_add_loss(struct recording *recording, const char *cause, const char *format, ...)
{
	g_autofree char *message = FORMAT_ARGUMENTS(format);
	return side_add_loss(recording->side_file, cause, message);
}

void recording_give_up(struct recording *recording, const char *cause, const char *reason)
{
	recording->healthy = FALSE;
	recording_add_loss(recording, cause, "%s, so later events are missing", reason);
}

gboolean recording_call(struct recording *recording, daemon_call_fn *call, GError **error)
{
	g_autoptr(GError) failure = NULL;

	if (!recording->healthy)
		return fail_with(error, "the recording has ended; the trace's report says why");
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
	const char *rings = recording->workspace.rings.path;
	gint64 start = g_get_monotonic_time();

	if (!recording->healthy || process_any_stopped_maps(rings))
		return;
	recording_call(recording, recording->calls->dump_state, NULL);
	if (g_get_monotonic_time() - start >= DAEMON_PATIENCE_US && process_any_stopped_maps(rings))
		recording_add_loss(
			recording, "disconnected",
			"a process was stopped while LTTng was talking to it, so some of "
			"its later events may be missing");
}

static json_t *first_side_file(const struct settings *settings)
{
	json_t *side_file = side_file_new("recording");

	json_object_update_new(side_file,
			       json_pack("{ss ss s[]}", "state", "recording", "events",
					 settings_level_name(settings->level), "losses"));
	if (settings->relay)
		json_object_set_new(side_file, "relay", side_text(settings->relay));
	return side_file;
}

/* Only those characters that LTTng allows in the name of a session. */
char *recording_name(pid_t keeper)
{
	char *name = g_strdup_printf("recording-%s-%d", g_get_host_name(), keeper);

	return g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
}

static char *private_path(const char *folder, const char *name, const char *purpose)
{
	return g_strdup_printf("%s/.%s.%s", folder, name, purpose);
}

/* A network file system reports a lack of room only once it is made to write. */
static gboolean write_zeros(const char *path, gsize size, gboolean to_disk)
{
	g_autofree char *zeros = g_malloc0(size);
	const int fd =
		open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (to_disk ? O_DSYNC : 0), PRIVATE_FILE);
	const gboolean written = fd >= 0 && write(fd, zeros, size) == (ssize_t)size;

	return close(fd) == 0 && written;
}

/* Only a write shows a quota. */
gboolean recording_is_out_of_room(const struct recording *recording)
{
	g_autofree char *path = private_path(recording->folder, recording->name, "probe");
	const gboolean written = write_zeros(path, PROBE_SIZE, TRUE);

	unlink(path);
	return !written;
}

static void reserve_room(const struct recording *recording)
{
	g_autofree char *path = private_path(recording->folder, recording->name, "reserve");

	write_zeros(path, RESERVE_SIZE, FALSE);
}

void recording_release_some_room(const struct recording *recording)
{
	g_autofree char *path = private_path(recording->folder, recording->name, "reserve");

	(void)!truncate(path, RESERVE_SIZE / 2);
}

void recording_release_room(const struct recording *recording)
{
	g_autofree char *path = private_path(recording->folder, recording->name, "reserve");

	unlink(path);
}

static gboolean load_session_calls(struct recording *recording, GError **error)
{
	g_autofree char *path = layout_runtime_path(SESSION_MODULE);
	void *module = dlopen(path, RTLD_LAZY);

	recording->calls = module ? dlsym(module, "offtrace_session_calls") : NULL;
	return recording->calls ||
	       fail_with(error, "cannot record: %s; install offtrace again", dlerror());
}

static gboolean find_daemon(struct recording *recording, GError **error)
{
	struct daemon *daemon = &recording->daemon;
	const char *given_home = recording->settings->lttng_home;

	daemon->home = given_home ?: recording->workspace.home.path;
	daemon->log = g_build_filename(recording->workspace.home.path, "log", NULL);
	recording->borrowed =
		given_home && daemon_call(daemon, recording->calls->daemon_answers, NULL, NULL);
	return recording->borrowed || daemon_start(daemon, recording->workspace.rings.path, error);
}

/* The daemon lists a process before it has given it the session. */
static gboolean await_first_dump(struct recording *recording)
{
	for (int waited = 0; !writers_count(recording->writers) && waited < FIRST_DUMP_MS; waited++)
		g_usleep(G_TIME_SPAN_MILLISECOND);
	recording_call(recording, recording->calls->await_arrival, NULL);
	return TRUE;
}

/* The call is repeated because any other daemon of this user withdraws it as it ends. */
static gboolean await_attached(struct recording *recording, GError **error)
{
	for (int second = 0; second < ARRIVAL_SECONDS && recording->healthy; second++) {
		daemon_announce(TRUE);
		if (recording_call(recording, recording->calls->await_arrival, NULL))
			return await_first_dump(recording);
	}
	return fail_with(error, "process %d did not connect to LTTng in %d s; is it stopped?",
			 recording->settings->attached, ARRIVAL_SECONDS);
}

/* LTTng would open the folder to the user's group. */
static char *make_output(const struct recording *recording)
{
	const struct settings *settings = recording->settings;
	char *output = settings->flight_recorder
			       ? private_path(recording->folder, recording->name, "snapshot")
			       : g_strdup(recording->output);

	if (!settings->relay)
		mkdir(output, S_IRWXU);
	return output;
}

static gboolean start_session(struct recording *recording, GError **error)
{
	const struct workspace *workspace = &recording->workspace;

	recording->writers = writers_new(workspace, recording->settings, error);
	if (!recording->writers)
		return FALSE;
	recording->salvage = salvage_new(workspace->rings.path, recording->writers);
	recording->session = (struct session){
		.name = recording->name,
		.settings = recording->settings,
		.buffers = workspace->buffers,
		/* Should a borrowed daemon freeze, we could not end it to set the program free. */
		.blocks = !recording->settings->flight_recorder && !recording->borrowed,
		.rings = workspace->rings.path,
		.output = make_output(recording),
	};
	recording->healthy = TRUE;
	recording->active = TRUE;
	if (!recording_call(recording, recording->calls->start, error))
		return FALSE;
	daemon_count_members(&recording->daemon);
	return !recording->settings->attached || await_attached(recording, error);
}

/* A flight recorder's ring is its own bound, and a relay's disk is not ours to watch. */
static guint64 choose_budget(const struct settings *settings)
{
	if (settings->relay)
		return BUDGET_NONE;
	if (settings->flight_recorder && settings->max_size == BUDGET_DEFAULT)
		return settings->ring_size ?: BUDGET_DEFAULT;
	return settings->max_size;
}

/* Returns the cause of the loss if the machine is too short of something. */
static const char *gather_means(struct recording *recording, GError **shortage)
{
	const struct buffers *buffers = &recording->workspace.buffers;

	recording->budget.asked = choose_budget(recording->settings);
	budget_measure_room(&recording->budget, recording->folder);
	if (recording->budget.limit < SMALLEST_BUDGET) {
		fail_with(shortage, "the trace's file system is nearly full");
		return "disk_full";
	}
	workspace_sweep();
	if (!workspace_create(&recording->workspace, recording->settings, &recording->budget,
			      shortage))
		return "no_buffers";
	if (buffers->flight_size)
		json_object_set_new(recording->side_file, "flight_recorder",
				    json_integer((json_int_t)buffers->flight_size));
	return NULL;
}

gboolean recording_start(struct recording *recording, const char *folder,
			 const struct settings *settings, GError **error)
{
	g_autoptr(GError) shortage = NULL;

	*recording = (struct recording){folder, settings, recording_name(getpid()),
					.side_file = first_side_file(settings)};
	recording->output = g_build_filename(folder, recording->name, NULL);

	const char *cause = gather_means(recording, &shortage);

	if (cause && settings->attached)
		return fail_with(error, "cannot record: %s", shortage->message);
	if (cause) {
		recording_add_loss(recording, cause, "nothing was recorded: %s", shortage->message);
		side_file_write(recording->side_file, folder, recording->name, NULL);
		return TRUE;
	}
	reserve_room(recording);
	return side_file_write(recording->side_file, folder, recording->name, error) &&
	       load_session_calls(recording, error) && find_daemon(recording, error) &&
	       start_session(recording, error);
}

void recording_forget_retries(const struct recording *recording)
{
	if (writers_have(recording->writers, TROUBLE_DROPPED))
		channels_bound_discards(recording->output, G_MAXUINT64);
	else if (writers_have(recording->writers, TROUBLE_RETRIED))
		channels_bound_discards(recording->output, 0);
}

void recording_publish(struct recording *recording, const char *state)
{
	json_t *side_file = recording->side_file;

	json_object_set_new(side_file, "state", json_string(state));
	json_object_set_new(side_file, "files", channels_list_files(recording->output));
	if (recording->settings->flight_recorder)
		channels_describe_window(recording->output, side_file);
	if (recording->writers &&
	    (json_object_get(side_file, "whole_since") || recording->budget.removed))
		json_object_set_new(side_file, "sums",
				    writers_list_sums(recording->writers) ?: json_null());
	/* The lines may take long, and are worth less than the rest. */
	side_file_write(side_file, recording->folder, recording->name, NULL);
	if (!recording->workspace.home.path)
		return;
	addresses_collect(side_file, recording->output, recording->workspace.home.path);
	source_lines_resolve(json_object_get(side_file, "addresses"));
	side_file_write(side_file, recording->folder, recording->name, NULL);
}

void recording_discard(const char *folder, const char *name)
{
	g_autofree char *events = g_build_filename(folder, name, NULL);
	g_autofree char *side_file = g_strconcat(events, ".json", NULL);
	g_autofree char *reserve = private_path(folder, name, "reserve");
	g_autofree char *snapshots = private_path(folder, name, "snapshot");

	files_remove(events);
	files_remove(side_file);
	files_remove(reserve);
	files_remove(snapshots);
}
