#include "src/cli/record/ring_set.h"

#include <string.h>

#include "src/cli/record/files.h"

struct member {
	struct ring *ring;
	char *path;
	guint64 waiting_packet;
	unsigned int waits;
};

struct ring_set {
	char *folder;
	GPtrArray *members;
	GHashTable *paths; /* Those of the members. */
};

static void member_free(void *data)
{
	struct member *member = data;

	ring_close(member->ring);
	g_free(member->path);
	g_free(member);
}

struct ring_set *ring_set_new(const char *folder)
{
	const struct ring_set set = {g_strdup(folder), g_ptr_array_new_with_free_func(member_free),
				     g_hash_table_new(g_str_hash, g_str_equal)};

	return g_memdup2(&set, sizeof(set));
}

void ring_set_free(struct ring_set *set)
{
	g_hash_table_unref(set->paths);
	g_ptr_array_unref(set->members);
	g_free(set->folder);
	g_free(set);
}

unsigned int ring_set_refresh(struct ring_set *set)
{
	g_autoptr(GPtrArray) files = files_below(set->folder);

	for (unsigned int i = 0; i < files->len; i++) {
		const char *path = files->pdata[i];
		struct ring *ring =
			g_hash_table_contains(set->paths, path) ? NULL : ring_open(path);

		if (ring) {
			const struct member member = {.ring = ring, .path = g_strdup(path)};

			g_hash_table_add(set->paths, member.path);
			g_ptr_array_add(set->members, g_memdup2(&member, sizeof(member)));
		}
	}
	return set->members->len;
}

static unsigned int member_count_stall(struct member *member)
{
	guint64 first = ring_first(member->ring);
	gboolean blocks_writers =
		ring_is_full(member->ring) && !ring_packet(member->ring, first).uncommitted;

	member->waits = blocks_writers && first == member->waiting_packet ? member->waits + 1 : 0;
	member->waiting_packet = first;
	return member->waits;
}

unsigned int ring_set_count_stall(struct ring_set *set)
{
	unsigned int longest = 0;

	for (unsigned int i = 0; i < set->members->len; i++) {
		unsigned int waits = member_count_stall(set->members->pdata[i]);

		longest = MAX(longest, waits);
	}
	return longest;
}

gboolean ring_set_has_packets(const struct ring_set *set)
{
	for (unsigned int i = 0; i < set->members->len; i++) {
		const struct member *member = set->members->pdata[i];

		if (ring_first(member->ring) < ring_end(member->ring))
			return TRUE;
	}
	return FALSE;
}

static enum salvage member_salvage(const struct member *member, const char *stream)
{
	g_autofree char *folder = g_path_get_dirname(member->path);
	g_autofree char *metadata_path = g_build_filename(folder, "metadata", NULL);
	g_autofree char *metadata = NULL;

	g_file_get_contents(metadata_path, &metadata, NULL, NULL);
	files_make_parents(stream);
	return salvage_stream(member->ring, stream, metadata ?: "");
}

enum salvage ring_set_salvage(const struct ring_set *set, const char *output)
{
	enum salvage worst = SALVAGE_WHOLE;

	for (unsigned int i = 0; i < set->members->len; i++) {
		const struct member *member = set->members->pdata[i];
		g_autofree char *stream = files_rebase(member->path, set->folder, output);
		enum salvage result = member_salvage(member, stream);

		worst = MAX(worst, result);
	}
	return worst;
}

void ring_set_make_room(struct ring_set *set)
{
	for (unsigned int i = 0; i < set->members->len; i++) {
		struct member *member = set->members->pdata[i];

		ring_make_room(member->ring);
	}
}

/* The daemon may have been killed in the middle of a declaration. */
static gboolean copy_whole_declarations(const char *from, const char *to)
{
	static const char end[] = "\n};\n";
	g_autofree char *text = NULL;
	const char *last =
		g_file_get_contents(from, &text, NULL, NULL) ? g_strrstr(text, end) : NULL;

	return !last ||
	       (files_make_parents(to) && files_replace(to, text, last - text + strlen(end), NULL));
}

gboolean ring_set_copy_metadata(const struct ring_set *set, const char *output)
{
	g_autoptr(GPtrArray) files = files_below(set->folder);
	gboolean copied = TRUE;

	for (unsigned int i = 0; i < files->len; i++) {
		g_autofree char *copy = files_rebase(files->pdata[i], set->folder, output);

		if (g_str_has_suffix(copy, "/metadata"))
			copied &= copy_whole_declarations(files->pdata[i], copy);
	}
	return copied;
}
