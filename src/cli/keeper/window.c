#include "src/cli/keeper/window.h"

#include <errno.h>
#include <stdio.h>

#include "src/cli/message.h"
#include "src/trace/channels.h"
#include "src/util/for_each.h"

/* LTTng puts each snapshot in a new subfolder, which it names itself. */
gboolean window_take(struct recording *recording, GError **error)
{
	const char *snapshots = recording->session.output;

	if (!recording_call(recording, recording->calls->snapshot, error))
		return FALSE;

	g_autoptr(GDir) listing = g_dir_open(snapshots, 0, NULL);
	const char *name = listing ? g_dir_read_name(listing) : NULL;
	g_autofree char *taken = g_build_filename(snapshots, name, NULL);

	files_remove(recording->output);
	if (!name)
		return TRUE;
	if (chmod(taken, S_IRWXU) || rename(taken, recording->output))
		return fail_with(error, "cannot keep the snapshot: %s", g_strerror(errno));
	files_take_ownership(recording->output);
	return TRUE;
}

/* A snapshot closes each ring's packet, and leaves out one that a dead writer has not finished. */
static gboolean take_with_unfinished_packets(struct recording *recording, GError **error)
{
	if (!window_take(recording, error))
		return FALSE;
	if (!salvage_has_deaths(recording->salvage))
		return TRUE;
	salvage_mend(recording->salvage);
	return window_take(recording, error);
}

static gboolean copy_events(const struct recording *recording, const char *copy, GError **error)
{
	g_autoptr(GPtrArray) paths = files_below(recording->output);

	FOR_EACH(const char, file, paths) {
		g_autofree char *target = files_rebase(file, recording->folder, copy);

		if (!files_copy(file, target, error))
			return FALSE;
	}
	return TRUE;
}

static gboolean copy_side_files(const struct recording *recording, const char *copy, GError **error)
{
	g_autoptr(json_t) launches = side_file_read_all(recording->folder, "launch");
	const char *name;
	json_t *launch;

	json_object_foreach(launches, name, launch)
	{
		if (g_str_equal(side_get_text(launch, "recording"), recording->name) &&
		    !side_file_write(launch, copy, name, error))
			return FALSE;
	}
	return side_file_write(recording->side_file, copy, recording->name, error);
}

gboolean window_save(struct recording *recording, const char *copy, GError **error)
{
	if (!recording->settings->flight_recorder)
		return fail_with(error, "this recording has no ring to save; "
					"start the program with 'offtrace run --flight-recorder'");
	if (recording->active && !writers_bytes(recording->writers))
		return fail_with(error,
				 "the program has not used the runtime yet; try again later");
	recording_dump_state(recording);
	if (!take_with_unfinished_packets(recording, error))
		return FALSE;
	recording_forget_retries(recording);
	channels_tidy(recording->output);
	recording_publish(recording, "snapshot");
	return copy_events(recording, copy, error) && copy_side_files(recording, copy, error);
}
