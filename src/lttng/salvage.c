#include "src/lttng/salvage.h"

#include <unistd.h>

#include "src/lttng/rebuild.h"
#include "src/trace/channels.h"
#include "src/trace/metadata.h"
#include "src/util/for_each.h"

/* The consumer closes packets too, on a timer, and is in no table. This is ample for it. */
#define CONSUMER_GRACE_US (20 * G_TIME_SPAN_MILLISECOND)

struct salvage {
	char *folder;
	struct writers *writers;
	GHashTable *rings; /* By path. */
	GArray *dead;	   /* The ids of threads whose last packets may still be unfinished. */
	gboolean has_deaths;
	struct salvage_result result;
};

struct unfinished {
	const char *path;
	struct ring *ring;
	guint64 number;
	gsize uncommitted;
};

struct salvage *salvage_new(const char *rings, struct writers *writers)
{
	const struct salvage salvage = {
		.folder = g_strdup(rings),
		.writers = writers,
		.rings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)ring_close),
		.dead = g_array_new(FALSE, FALSE, sizeof(guint32)),
	};

	return g_memdup2(&salvage, sizeof(salvage));
}

void salvage_free(struct salvage *salvage)
{
	g_array_unref(salvage->dead);
	g_hash_table_unref(salvage->rings);
	g_free(salvage->folder);
	g_free(salvage);
}

const struct salvage_result *salvage_result(const struct salvage *salvage)
{
	return &salvage->result;
}

gboolean salvage_has_deaths(struct salvage *salvage)
{
	writers_collect_dead(salvage->writers, salvage->dead);
	salvage->has_deaths |= salvage->dead->len > 0;
	return salvage->has_deaths || writers_have(salvage->writers, TROUBLE_NO_ROW);
}

/* A ring that is still being made cannot be read either, but holds nothing. */
gboolean salvage_open_rings(struct salvage *salvage)
{
	g_autoptr(GArray) files = channels_list_parts(salvage->folder, NULL);

	FOR_EACH_ITEM(const struct part, file, files) {
		const char *path = file->path;

		if (g_hash_table_contains(salvage->rings, path))
			continue;

		struct ring *ring = ring_open(path);

		if (ring)
			g_hash_table_insert(salvage->rings, g_strdup(path), ring);
		else
			salvage->result.has_unreadable_ring |= writers_bytes(salvage->writers) > 0;
	}
	return g_hash_table_size(salvage->rings) > 0;
}

static char *read_metadata(const char *ring_path)
{
	g_autofree char *folder = g_path_get_dirname(ring_path);
	g_autofree char *path = g_build_filename(folder, METADATA_NAME, NULL);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* Lists the closed packets that wait for a writer. Returns whether an open one does. */
static gboolean list_unfinished(const char *path, struct ring *ring, GArray *closed)
{
	gboolean is_open = FALSE;

	for (guint64 number = ring_first(ring), end = ring_end(ring); number < end; number++) {
		const struct ring_packet packet = ring_packet(ring, number);
		const struct unfinished unfinished = {path, ring, number, packet.uncommitted};

		if (!packet.is_closed)
			is_open |= packet.uncommitted > 0;
		else if (!ring_is_delivered(ring, number))
			g_array_append_val(closed, unfinished);
	}
	return is_open;
}

static void mend_packet(struct salvage *salvage, const struct unfinished *unfinished)
{
	struct ring *ring = unfinished->ring;

	if (ring_is_delivered(ring, unfinished->number) ||
	    ring_packet(ring, unfinished->number).uncommitted != unfinished->uncommitted)
		return;

	g_autofree char *metadata = read_metadata(unfinished->path);
	struct rebuilding rebuilding = {metadata, salvage->dead, 0, FALSE};
	g_autoptr(GByteArray) packet = rebuild_packet(&rebuilding, ring, unfinished->number);

	if (packet && ring_deliver(ring, unfinished->number, packet))
		salvage->result.has_lost_events |= rebuilding.has_lost;
	else
		salvage->result.has_unreadable_ring = TRUE;
}

void salvage_mend(struct salvage *salvage)
{
	if (!salvage_has_deaths(salvage) || !salvage->dead->len ||
	    writers_have(salvage->writers, TROUBLE_NO_ROW))
		return;

	g_autoptr(GArray) closed = g_array_new(FALSE, FALSE, sizeof(struct unfinished));
	gboolean has_open = FALSE;
	GHashTableIter rings;
	void *path, *ring;

	salvage_open_rings(salvage);
	for (g_hash_table_iter_init(&rings, salvage->rings);
	     g_hash_table_iter_next(&rings, &path, &ring);)
		if (!ring_has_sole_writers(ring))
			has_open |= list_unfinished(path, ring, closed);
	if (!closed->len) {
		g_array_set_size(salvage->dead, has_open ? salvage->dead->len : 0);
		return;
	}
	/* Whoever had a part in those packets has then finished it, or is known to be dead. */
	g_usleep(CONSUMER_GRACE_US);
	writers_collect_dead(salvage->writers, salvage->dead);
	if (!writers_await_progress(salvage->writers))
		return;
	FOR_EACH_ITEM(const struct unfinished, unfinished, closed)
		mend_packet(salvage, unfinished);
}

gboolean salvage_has_packets(const struct salvage *salvage)
{
	g_autoptr(GList) rings = g_hash_table_get_values(salvage->rings);

	for (const GList *ring = rings; ring; ring = ring->next)
		if (ring_first(ring->data) < ring_end(ring->data))
			return TRUE;
	return FALSE;
}

/* Cuts off what a killed consumer left of a packet. Returns the header of the last whole one. */
static gboolean keep_whole_packets(const char *path, struct packet_header *last)
{
	auto_stream stream = stream_read(path);

	(void)!truncate(path, (off_t)stream.whole_size);
	if (stream.headers->len)
		*last = *stream_header(&stream, stream.headers->len - 1);
	return stream.headers->len > 0;
}

static void complete_stream(struct salvage *salvage, const char *ring_path, const struct ring *ring,
			    const char *output)
{
	g_autofree char *stream = files_rebase(ring_path, salvage->folder, output);
	g_autofree char *path = channels_last_part(stream);
	g_autofree char *metadata = read_metadata(ring_path);
	struct packet_header last = {0};
	const guint64 next = keep_whole_packets(path, &last) ? last.sequence + 1 : 0;
	struct rebuilding rebuilding = {metadata, salvage->dead, last.discarded, FALSE};
	gboolean has_room = files_make_parents(path);

	for (guint64 number = MAX(ring_first(ring), next), end = ring_end(ring);
	     number < end && has_room; number++) {
		g_autoptr(GByteArray) packet = rebuild_packet(&rebuilding, ring, number);

		has_room = !packet || stream_append(path, packet);
	}
	salvage->result.has_lost_events |= rebuilding.has_lost;
	salvage->result.is_out_of_room |= !has_room;
}

void salvage_complete_trace(struct salvage *salvage, const char *output)
{
	GHashTableIter rings;
	void *path, *ring;

	salvage_has_deaths(salvage);
	salvage->result.is_out_of_room |= !salvage_copy_metadata(salvage, output, METADATA_NAME);
	for (g_hash_table_iter_init(&rings, salvage->rings);
	     g_hash_table_iter_next(&rings, &path, &ring);)
		complete_stream(salvage, path, ring, output);
}

void salvage_release_writers(struct salvage *salvage)
{
	g_autoptr(GList) rings = g_hash_table_get_values(salvage->rings);

	for (const GList *ring = rings; ring; ring = ring->next)
		ring_make_room(ring->data);
}

gboolean salvage_copy_metadata(const struct salvage *salvage, const char *output, const char *name)
{
	g_autoptr(GPtrArray) files = files_below(salvage->folder);
	gboolean copied = TRUE;

	FOR_EACH(const char, file, files) {
		g_autofree char *same = files_rebase(file, salvage->folder, output);
		g_autofree char *folder = g_path_get_dirname(same);
		g_autofree char *copy = g_build_filename(folder, name, NULL);

		if (g_str_has_suffix(same, "/" METADATA_NAME))
			copied &= metadata_copy_declarations(file, copy);
	}
	return copied;
}
