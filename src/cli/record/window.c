#include "src/cli/record/window.h"

#include <errno.h>
#include <stdio.h>

#include "src/cli/message.h"
#include "src/cli/record/files.h"

/* LTTng puts each snapshot in a new subfolder, which it names itself. */
static gboolean take_snapshot(struct recording *recording, GError **error)
{
	const char *snapshots = recording->session.output;

	recording_dump_state(recording);
	if (!recording_call(recording, session_snapshot, error))
		return FALSE;

	g_autoptr(GDir) listing = g_dir_open(snapshots, 0, NULL);
	const char *name = listing ? g_dir_read_name(listing) : NULL;
	g_autofree char *taken = g_build_filename(snapshots, name, NULL);

	files_remove(recording->output);
	if (rename(taken, recording->output))
		return cli_set_error(error, "cannot keep the snapshot: %s", g_strerror(errno));
	files_take_ownership(recording->output);
	return TRUE;
}

static gboolean copy_events(const struct recording *recording, const char *copy, GError **error)
{
	g_autoptr(GPtrArray) paths = files_below(recording->output);

	for (unsigned int i = 0; i < paths->len; i++) {
		g_autofree char *target = files_rebase(paths->pdata[i], recording->folder, copy);

		if (!files_copy(paths->pdata[i], target, error))
			return FALSE;
	}
	return TRUE;
}

static gboolean copy_facts(const struct recording *recording, const char *copy, GError **error)
{
	g_autoptr(json_t) launches = facts_read_all(recording->folder, "launch");
	const char *name;
	json_t *launch;

	json_object_foreach(launches, name, launch)
	{
		if (g_str_equal(facts_get_text(launch, "recording"), recording->name) &&
		    !facts_write(launch, copy, name, error))
			return FALSE;
	}
	return facts_write(recording->facts, copy, recording->name, error);
}

gboolean window_save(struct recording *recording, const char *copy, GError **error)
{
	if (!recording->settings->flight_recorder)
		return cli_set_error(error,
				     "this recording has no ring to save; "
				     "start the program with 'offtrace run --flight-recorder'");
	if (recording->active && !ring_set_refresh(recording->rings))
		return cli_set_error(error,
				     "the program has not used the runtime yet; try again later");

	gboolean taken = take_snapshot(recording, error);

	files_remove(recording->session.output);
	if (!taken)
		return FALSE;
	recording_publish(recording, "snapshot");
	return copy_events(recording, copy, error) && copy_facts(recording, copy, error);
}
