#include "src/cli/record/launch.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/cli/message.h"
#include "src/cli/record/daemon.h"
#include "src/cli/record/files.h"
#include "src/cli/record/folder.h"
#include "src/cli/record/keeper.h"
#include "src/cli/record/link.h"

/* A keeper may be ending just as a late rank comes, or be just about to listen. */
#define JOIN_ATTEMPTS 100
#define JOIN_PAUSE_US 10000
#define ORPHAN_FLUSH_US (3 * G_USEC_PER_SEC)

static json_t *first_facts(struct job job, char *const *command)
{
	json_t *facts = facts_new("launch");
	json_t *words = json_array();

	for (char *const *word = command; *word; word++)
		json_array_append_new(words, facts_text(*word));
	json_object_set_new(facts, "command", words);
	if (job.ranks)
		json_object_update_new(facts,
				       json_pack("{si si}", "rank", job.rank, "ranks", job.ranks));
	return facts;
}

/* Returns a link to this host's keeper, which it starts if there is none. */
static int reach_keeper(const char *folder, const struct settings *settings)
{
	int listener = link_listen(folder);

	if (listener >= 0) {
		if (fork() == 0)
			_exit(keeper_main(listener, folder, settings));
		close(listener);
	}
	return link_connect(folder);
}

static gboolean join(struct launch *launch, const struct settings *settings, GError **error)
{
	for (int attempt = 0; attempt < JOIN_ATTEMPTS; attempt++) {
		launch->link = reach_keeper(launch->folder, settings);
		launch->joined = launch->link < 0 ? NULL : link_ask(launch->link, "join");
		if (launch->joined) {
			const char *failure = facts_get_text(launch->joined, "error");

			return !*failure || cli_set_error(error, "%s", failure);
		}
		if (launch->link >= 0)
			close(launch->link);
		launch->link = -1;
		g_usleep(JOIN_PAUSE_US);
	}
	return cli_set_error(error, "cannot start the recording: %s", g_strerror(errno));
}

gboolean launch_begin(struct launch *launch, const char *output, struct job job,
		      char *const *command, const struct settings *settings, GError **error)
{
	g_autofree char *daemon_program = daemon_find_program(error);

	*launch = (struct launch){.job = job, .facts = first_facts(job, command), .link = -1};
	if (!daemon_program)
		return FALSE;
	launch->given_folder = output ? g_strdup(output) : folder_default_name(command[0], job);
	launch->folder = folder_absolute(launch->given_folder);
	launch->name = job.ranks ? g_strdup_printf("launch-%d", job.rank) : g_strdup("launch");
	launch->made_folder = !g_file_test(launch->folder, G_FILE_TEST_EXISTS);
	if (!folder_claim(launch->given_folder, launch->name, job, error))
		return FALSE;
	if (facts_write(launch->facts, launch->folder, launch->name, error) &&
	    join(launch, settings, error))
		return TRUE;
	folder_release(launch->folder, launch->name, launch->made_folder);
	return FALSE;
}

int launch_number(const struct launch *launch, const char *key)
{
	return (int)json_integer_value(json_object_get(launch->joined, key));
}

void launch_set_process(struct launch *launch, pid_t pid)
{
	json_object_update_new(launch->facts, json_pack("{ss si so}", "recording",
							facts_get_text(launch->joined, "recording"),
							"pid", pid, "start_time", facts_now()));
	facts_write(launch->facts, launch->folder, launch->name, NULL);
}

void launch_dump_state(const struct launch *launch)
{
	json_decref(link_ask(launch->link, "dump"));
}

/* Its daemons were told to write out what they hold, which they may never manage. */
static void clean_up_after_keeper(const struct launch *launch)
{
	pid_t daemon = launch_number(launch, "daemon");

	cli_say("the process that kept the recording was killed, so the trace is incomplete");
	if (!daemon)
		return;
	for (int waited = 0; waited < ORPHAN_FLUSH_US && process_state(daemon) != PROCESS_GONE;
	     waited += JOIN_PAUSE_US)
		g_usleep(JOIN_PAUSE_US);
	if (process_state(daemon) != PROCESS_GONE)
		killpg(daemon, SIGKILL);
	files_remove(facts_get_text(launch->joined, "home"));
	files_remove(facts_get_text(launch->joined, "rings"));
}

gboolean launch_end(struct launch *launch)
{
	json_object_set_new(launch->facts, "end_time", facts_now());

	gboolean written = facts_write(launch->facts, launch->folder, launch->name, NULL);

	launch->left = link_ask(launch->link, "leave");
	/* A full disk has room again once the recording has ended. */
	if (!written)
		facts_write(launch->facts, launch->folder, launch->name, NULL);
	if (!launch->left) {
		clean_up_after_keeper(launch);
		return !launch->job.ranks;
	}
	if (!json_is_true(json_object_get(launch->left, "last")))
		return FALSE;
	waitpid(launch_number(launch, "keeper"), NULL, 0);
	return !launch->job.ranks || folder_claim_report(launch->folder, launch->job);
}

/* The relay's port for viewers is a third one, which its URL does not give. */
void launch_print_live_url(const struct launch *launch, const char *relay)
{
	g_autoptr(GRegex) after_host = g_regex_new("(://(\\[.*\\]|[^:/]*)).*", 0, 0, NULL);
	g_autofree char *host = g_regex_replace(after_host, relay, -1, 0, "\\1", 0, NULL);

	cli_say("streaming to the relay; 'offtrace log %s/host/%s/%s' follows it", host,
		g_get_host_name(), facts_get_text(launch->joined, "recording"));
}

gboolean launch_has_losses(const struct launch *launch)
{
	return !launch->left || json_array_size(json_object_get(launch->left, "losses"));
}

void launch_print_losses(const struct launch *launch)
{
	const json_t *losses = json_object_get(launch->left, "losses");

	for (size_t i = 0; i < json_array_size(losses); i++)
		cli_say("%s", facts_get_text(json_array_get(losses, i), "message"));
}

void launch_clear(struct launch *launch)
{
	if (launch->link >= 0)
		close(launch->link);
	json_decref(launch->left);
	json_decref(launch->joined);
	json_decref(launch->facts);
	g_free(launch->name);
	g_free(launch->folder);
	g_free(launch->given_folder);
}
