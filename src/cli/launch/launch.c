#include "src/cli/launch/launch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/cli/keeper/keeper.h"
#include "src/cli/keeper/link.h"
#include "src/cli/keeper/recording.h"
#include "src/cli/launch/signals.h"
#include "src/cli/message.h"
#include "src/trace/overwrite.h"

/* A keeper may be ending just as a late rank comes, or be just about to listen. */
#define JOIN_ATTEMPTS 100
#define JOIN_PAUSE_US 10000
#define ORPHAN_FLUSH_US (3 * G_USEC_PER_SEC)
#define ANSWER_POLL_MS 100
/* Longer than the daemon waits for a stopped process. */
#define DUMP_SECONDS 8
/* A keeper that a debugger holds takes no notice of SIGCONT. */
#define MOST_REVIVALS 20

static json_t *first_side_file(struct job job, char *const *command)
{
	json_t *side_file = side_file_new("launch");
	json_t *words = json_array();

	for (char *const *word = command; *word; word++)
		json_array_append_new(words, side_text(*word));
	json_object_set_new(side_file, "command", words);
	if (job.ranks)
		json_object_update_new(side_file, json_pack("{si so}", "rank", job.rank, "job",
							    side_text(job.name)));
	if (job.ranks > 0)
		json_object_set_new(side_file, "ranks", json_integer(job.ranks));
	return side_file;
}

static int joined_number(const struct launch *launch, const char *key)
{
	return (int)json_integer_value(json_object_get(launch->joined, key));
}

void launch_revive_keeper(struct launch *launch)
{
	if (!launch->keeper || process_state(launch->keeper) != PROCESS_STOPPED)
		launch->revivals = 0;
	else
		kill(launch->keeper, ++launch->revivals > MOST_REVIVALS ? SIGKILL : SIGCONT);
}

/* NULL if the keeper has gone, or at the deadline. The caller owns the answer. */
static json_t *ask(struct launch *launch, const char *request, gint64 deadline)
{
	struct pollfd link = {.fd = launch->link, .events = POLLIN};

	link_request(link.fd, request);
	while (g_get_monotonic_time() < deadline) {
		launch_revive_keeper(launch);
		if (poll(&link, 1, ANSWER_POLL_MS) <= 0)
			continue;

		json_t *answer = link_receive(link.fd);

		if (!answer || g_str_equal(side_get_text(answer, "request"), request))
			return answer;
		json_decref(answer);
	}
	return NULL;
}

/* Returns a link to this host's keeper, which it starts if there is none. */
static int reach_keeper(struct launch *launch, const struct settings *settings)
{
	int listener = link_listen(launch->folder);

	if (listener >= 0) {
		const pid_t keeper = fork();

		if (keeper == 0)
			_exit(keeper_main(listener, launch->folder, settings));
		launch->keeper = MAX(keeper, 0);
		close(listener);
	}
	return link_connect(launch->folder);
}

/* One of our own that was killed before any program could start has recorded nothing. */
static void forget_keeper(struct launch *launch)
{
	g_autofree char *name = recording_name(launch->keeper);

	if (launch->link >= 0)
		close(launch->link);
	launch->link = -1;
	if (launch->keeper && waitpid(launch->keeper, NULL, 0) > 0) {
		g_autoptr(json_t) left = side_file_read(launch->folder, name);

		if (!g_str_equal(side_get_text(left, "state"), "finished"))
			recording_discard(launch->folder, name);
	}
	launch->keeper = 0;
}

static gboolean join(struct launch *launch, const struct settings *settings, GError **error)
{
	for (int attempt = 0; attempt < JOIN_ATTEMPTS; attempt++) {
		launch->link = reach_keeper(launch, settings);
		launch->joined = launch->link < 0 ? NULL : ask(launch, "join", NO_DEADLINE);
		if (launch->joined) {
			const char *failure = side_get_text(launch->joined, "error");

			launch->keeper = joined_number(launch, "keeper");
			return !*failure || fail_with(error, "%s", failure);
		}
		forget_keeper(launch);
		g_usleep(JOIN_PAUSE_US);
	}
	return fail_with(error, "cannot start the recording: %s", g_strerror(errno));
}

static gboolean is_being_recorded(const char *folder)
{
	g_autofree char *absolute = folder_absolute(folder);

	link_await_recording(absolute);

	auto_fd link = link_connect(absolute);

	return link >= 0;
}

static gboolean claim_folder(struct launch *launch, const char *output, const char *program,
			     gboolean overwrites, GError **error)
{
	launch->made_folder = !output || !g_file_test(output, G_FILE_TEST_EXISTS);
	if (!output)
		launch->given_folder =
			folder_claim_default(program, launch->name, &launch->job, error);
	else if (overwrites ? folder_claim_anew(output, launch->name, &launch->job,
						is_being_recorded, error)
			    : folder_claim(output, launch->name, &launch->job, error))
		launch->given_folder = g_strdup(output);
	if (launch->given_folder)
		launch->folder = folder_absolute(launch->given_folder);
	return launch->given_folder != NULL;
}

gboolean launch_begin(struct launch *launch, const char *output, struct job job,
		      char *const *command, const struct settings *settings, GError **error)
{
	g_autofree char *daemon_program = daemon_find_program(error);

	*launch =
		(struct launch){.job = job, .side_file = first_side_file(job, command), .link = -1};
	launch->name = job.ranks ? g_strdup_printf("launch-%d", job.rank) : g_strdup("launch");
	if (!daemon_program ||
	    !claim_folder(launch, output, command[0], settings->overwrites, error))
		return FALSE;
	if (side_file_write(launch->side_file, launch->folder, launch->name, error) &&
	    join(launch, settings, error))
		return TRUE;
	folder_release(launch->folder, launch->name, launch->made_folder);
	return FALSE;
}

void launch_set_process(struct launch *launch, pid_t pid)
{
	json_object_update_new(launch->side_file,
			       json_pack("{ss si so}", "recording",
					 side_get_text(launch->joined, "recording"), "pid", pid,
					 "start_time", side_now()));
	side_file_write(launch->side_file, launch->folder, launch->name, NULL);
}

void launch_dump_state(struct launch *launch)
{
	json_decref(ask(launch, "dump", deadline_after(DUMP_SECONDS)));
}

/* Its daemons were told to write out what they hold, which they may never manage. */
static void clean_up_after_keeper(const struct launch *launch)
{
	pid_t daemon = joined_number(launch, "daemon");

	cli_say("the process that kept the recording was killed, so the trace is incomplete");
	for (int waited = 0;
	     daemon && waited < ORPHAN_FLUSH_US && process_state(daemon) != PROCESS_GONE;
	     waited += JOIN_PAUSE_US)
		g_usleep(JOIN_PAUSE_US);
	if (daemon && process_state(daemon) != PROCESS_GONE)
		killpg(daemon, SIGKILL);
	workspace_sweep();
}

gboolean launch_end(struct launch *launch)
{
	json_object_set_new(launch->side_file, "end_time", side_now());

	gboolean written = side_file_write(launch->side_file, launch->folder, launch->name, NULL);

	launch->left = ask(launch, "leave", NO_DEADLINE);
	/* A full disk has room again once the recording has ended. */
	if (!written)
		side_file_write(launch->side_file, launch->folder, launch->name, NULL);
	if (!launch->left) {
		clean_up_after_keeper(launch);
		return !launch->job.ranks;
	}
	if (!json_is_true(json_object_get(launch->left, "last")))
		return FALSE;
	waitpid(launch->keeper, NULL, 0);
	return !launch->job.ranks || folder_claim_report(launch->folder, &launch->job);
}

/* The relay's port for viewers is a third one, which its URL does not give. */
void launch_print_live_url(const struct launch *launch, const char *relay)
{
	g_autoptr(GRegex) after_host = g_regex_new("(://(\\[.*\\]|[^:/]*)).*", 0, 0, NULL);
	g_autofree char *host = g_regex_replace(after_host, relay, -1, 0, "\\1", 0, NULL);

	cli_say("streaming to the relay; 'offtrace log %s/host/%s/%s' follows it", host,
		g_get_host_name(), side_get_text(launch->joined, "recording"));
}

gboolean launch_has_losses(const struct launch *launch)
{
	return !launch->left || json_array_size(json_object_get(launch->left, "losses"));
}

void launch_print_losses(const struct launch *launch)
{
	const json_t *losses = json_object_get(launch->left, "losses");

	for (size_t i = 0; i < json_array_size(losses); i++)
		cli_say("%s", side_get_text(json_array_get(losses, i), "message"));
}

void launch_clear(struct launch *launch)
{
	if (launch->link >= 0)
		close(launch->link);
	json_decref(launch->left);
	json_decref(launch->joined);
	json_decref(launch->side_file);
	g_free(launch->job.name);
	g_free(launch->name);
	g_free(launch->folder);
	g_free(launch->given_folder);
}
