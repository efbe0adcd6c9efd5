#include "src/cli/read/folder.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/message.h"
#include "src/cli/read/ctf_files.h"
#include "src/cli/record/files.h"

/* LTTng's deepest layout, a snapshot on a relay, has eight levels. */
#define MAX_DEPTH 12
/* So that a folder such as / or $HOME is refused in a moment. */
#define MAX_FOLDERS_BEFORE_A_TRACE 20000
#define MAX_NAMED_FILES 8

struct stream_file {
	char *name;
	struct stream_check check;
};

static void stream_file_clear(void *file)
{
	g_free(((struct stream_file *)file)->name);
}

static const char *relative(const struct trace_folder *folder, const char *path)
{
	const char *rest = path + strlen(folder->path);

	return rest + (*rest == '/');
}

static void add_damage(struct trace_folder *folder, const char *path, const char *what)
{
	g_autofree char *start = g_strconcat(relative(folder, path), " is ", NULL);

	for (unsigned i = 0; i < folder->damage->len; i++)
		if (g_str_has_prefix(folder->damage->pdata[i], start))
			return;
	if (folder->damage->len < MAX_NAMED_FILES)
		g_ptr_array_add(folder->damage, g_strconcat(start, what, NULL));
	else if (folder->damage->len == MAX_NAMED_FILES)
		g_ptr_array_add(folder->damage, g_strdup("More files are damaged."));
}

static bool is_named_like_our_stream(const char *name)
{
	return g_regex_match_simple("^(lifecycle|steps)(_\\d+)+$", name, G_REGEX_RAW, 0);
}

/* LTTng names a stream CHANNEL_CPU, with _N after it if it splits it. */
static bool is_named_like_a_stream(const char *name, const GArray *streams)
{
	const size_t stem = strcspn(name, "_");

	if (is_named_like_our_stream(name))
		return true;
	if (!g_regex_match_simple("^[^.]+_\\d+$", name, G_REGEX_RAW, 0))
		return false;
	for (unsigned i = 0; i < streams->len; i++)
		if (strncmp(g_array_index(streams, struct stream_file, i).name, name, stem + 1) ==
		    0)
			return true;
	return false;
}

/* Returns whether Babeltrace can read the stream as it is. */
static bool judge_stream(struct trace_folder *folder, const char *trace,
			 const struct stream_file *file)
{
	g_autofree char *path = g_build_filename(trace, file->name, NULL);
	g_autofree char *index = g_strconcat(trace, "/index/", file->name, ".idx", NULL);
	const int index_excess = stream_compare_index(index, &file->check);
	const bool is_whole = file->check.whole_size == file->check.size;

	folder->packets += file->check.packets;
	if (!is_whole || index_excess > 0)
		add_damage(folder, path, "cut or damaged; it was read up to there.");
	return is_whole && !index_excess;
}

/* Fills `streams`, and returns whether Babeltrace can read the folder as it is. */
static bool survey_trace(struct trace_folder *folder, const char *trace, const uint8_t *uuid,
			 GArray *streams)
{
	g_autoptr(GDir) listing = g_dir_open(trace, 0, NULL);
	g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
	bool is_sound = true;

	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(trace, name, NULL);

		if (name[0] == '.' || g_str_equal(name, "metadata") ||
		    !g_file_test(path, G_FILE_TEST_IS_REGULAR))
			continue;

		struct stream_file file = {g_strdup(name), stream_check(path, uuid)};

		/* A name with a dot or a blank is a copy that an editor or a person has made. */
		if ((file.check.is_stream || !file.check.size) && !strpbrk(name, ".~ "))
			g_array_append_val(streams, file);
		else
			g_ptr_array_add(others, file.name);
	}
	for (unsigned i = 0; i < streams->len; i++)
		is_sound &=
			judge_stream(folder, trace, &g_array_index(streams, struct stream_file, i));
	for (unsigned i = 0; i < others->len; i++) {
		g_autofree char *path = g_build_filename(trace, others->pdata[i], NULL);

		if (is_named_like_a_stream(others->pdata[i], streams))
			add_damage(folder, path, "damaged from its start, and was left out.");
	}
	return is_sound && !others->len;
}

static bool link_into(const char *view, const char *trace, const char *name, GError **error)
{
	g_autofree char *target = g_build_filename(trace, name, NULL);
	g_autofree char *link = g_build_filename(view, name, NULL);

	return symlink(target, link) == 0 ||
	       cli_set_error(error, "cannot make %s: %s; set TMPDIR to a writable folder", link,
			     g_strerror(errno));
}

static bool add_to_view(const char *view, const char *trace, const struct stream_file *file,
			GError **error)
{
	g_autofree char *path = g_build_filename(trace, file->name, NULL);
	g_autofree char *copy = g_build_filename(view, file->name, NULL);

	if (!file->check.packets)
		return true;
	if (file->check.whole_size == file->check.size)
		return link_into(view, trace, file->name, error);
	return stream_salvage(path, &file->check, copy, error);
}

/* A scratch folder with the metadata and the readable packets. Its path ends as the trace's does.
 */
static char *make_view(struct trace_folder *folder, const char *trace, const GArray *streams,
		       GError **error)
{
	if (!folder->scratch)
		folder->scratch = g_dir_make_tmp("offtrace-XXXXXX", error);
	if (!folder->scratch)
		return NULL;

	g_autofree char *view = g_build_filename(folder->scratch, trace, NULL);

	g_mkdir_with_parents(view, 0700);
	if (!link_into(view, trace, "metadata", error))
		return NULL;
	for (unsigned i = 0; i < streams->len; i++)
		if (!add_to_view(view, trace, &g_array_index(streams, struct stream_file, i),
				 error))
			return NULL;
	return g_steal_pointer(&view);
}

static void add_part(struct trace_folder *folder, const uint8_t *uuid, char *part)
{
	g_autoptr(GBytes) key = g_bytes_new(uuid, UUID_SIZE);

	if (!g_hash_table_contains(folder->traces, key))
		g_hash_table_insert(folder->traces, g_bytes_ref(key),
				    g_ptr_array_new_with_free_func(g_free));
	g_ptr_array_add(g_hash_table_lookup(folder->traces, key), part);
}

static bool add_streams(struct trace_folder *folder, const char *trace, const uint8_t *uuid,
			GError **error)
{
	g_autoptr(GArray) streams = g_array_new(false, false, sizeof(struct stream_file));
	char *part;

	g_array_set_clear_func(streams, stream_file_clear);
	part = survey_trace(folder, trace, uuid, streams)
		       ? g_strdup(trace)
		       : make_view(folder, trace, streams, error);
	if (part)
		add_part(folder, uuid, part);
	return part;
}

static bool holds_our_streams(const char *trace)
{
	g_autoptr(GDir) listing = g_dir_open(trace, 0, NULL);

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (is_named_like_our_stream(name))
			return true;
	return false;
}

/* Foreign metadata is a stray file or another tracer's, unless it stands in the place of ours. */
static bool add_trace(struct trace_folder *folder, const char *trace, const char *metadata,
		      GError **error)
{
	uint8_t uuid[UUID_SIZE];

	if (access(metadata, R_OK) != 0)
		return cli_set_error(error, "cannot read %s: %s", metadata, g_strerror(errno));

	const enum metadata_kind kind = metadata_check(metadata, uuid);

	if (kind == METADATA_DAMAGED || (kind == METADATA_FOREIGN && holds_our_streams(trace)))
		return cli_set_error(
			error,
			"%s is cut or damaged%s, and no event can be read without it; copy the trace again",
			metadata, kind == METADATA_FOREIGN ? " or from another trace" : "");
	if (kind != METADATA_FOREIGN)
		return add_streams(folder, trace, uuid, error);
	if (!folder->foreign_metadata)
		folder->foreign_metadata = g_strdup(metadata);
	return true;
}

/* A finished recording lists its files, so one that is cut between packets, or gone, shows too. */
static void check_listed_files(struct trace_folder *folder, const char *facts_path)
{
	g_autofree char *recording = g_strndup(facts_path, strlen(facts_path) - strlen(".json"));
	json_auto_t *facts = json_load_file(facts_path, 0, NULL);
	const char *name;
	json_t *size;

	folder->has_facts = true;
	json_object_foreach(json_object_get(facts, "files"), name, size)
	{
		g_autofree char *path = g_build_filename(recording, name, NULL);
		GStatBuf status;

		if (g_stat(path, &status) != 0 || access(path, R_OK) != 0)
			add_damage(folder, path, "missing or unreadable.");
		else if (status.st_size < json_integer_value(size))
			add_damage(folder, path, "cut; it was read up to there.");
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_sorted(const char *path)
{
	g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (const char *name; listing && (name = g_dir_read_name(listing));)
		if (name[0] != '.')
			g_ptr_array_add(paths, g_build_filename(path, name, NULL));
	g_ptr_array_sort(paths, compare_names);
	return paths;
}

struct walk {
	struct trace_folder *folder;
	GHashTable *visited; /* Real paths, since links can lead in circles. */
};

static bool is_worth_visiting(struct walk *walk, const char *path, unsigned depth)
{
	const bool is_lost = g_hash_table_size(walk->visited) > MAX_FOLDERS_BEFORE_A_TRACE &&
			     !g_hash_table_size(walk->folder->traces);
	char *real = depth > MAX_DEPTH || is_lost ? NULL : realpath(path, NULL);

	return real && g_hash_table_add(walk->visited, real);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool visit(struct walk *walk, const char *path, unsigned depth, GError **error)
{
	if (!is_worth_visiting(walk, path, depth))
		return true;

	g_autoptr(GPtrArray) entries = list_sorted(path);
	bool ok = true;

	for (unsigned i = 0; ok && i < entries->len; i++) {
		const char *entry = entries->pdata[i], *name = strrchr(entry, '/') + 1;

		if (g_file_test(entry, G_FILE_TEST_IS_DIR))
			ok = visit(walk, entry, depth + 1, error);
		else if (!g_file_test(entry, G_FILE_TEST_IS_REGULAR))
			continue;
		else if (g_str_equal(name, "metadata"))
			ok = add_trace(walk->folder, path, entry, error);
		else if (g_pattern_match_simple("recording-*.json", name))
			check_listed_files(walk->folder, entry);
	}
	return ok;
}

static bool check_found(const struct trace_folder *folder, const char *path, GError **error)
{
	if (g_hash_table_size(folder->traces))
		return true;
	if (folder->foreign_metadata)
		return cli_set_error(
			error,
			"%s does not describe a trace of the offtrace runtime; record one with `offtrace run`",
			folder->foreign_metadata);
	if (folder->damage->len)
		return cli_set_error(error, "the trace in %s has lost its metadata; copy it again",
				     path);
	return folder->has_facts ||
	       cli_set_error(error, "%s holds no trace; record one with `offtrace run -o DIR`",
			     path);
}

bool trace_folder_open(struct trace_folder *folder, const char *path, GError **error)
{
	g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
	struct walk walk = {folder, visited};

	folder->traces =
		g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				      (GDestroyNotify)g_ptr_array_unref);
	folder->damage = g_ptr_array_new_with_free_func(g_free);
	folder->path = realpath(path, NULL);
	if (!folder->path || access(path, R_OK) != 0)
		return cli_set_error(error, "cannot read the trace %s: %s", path,
				     g_strerror(errno));
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return cli_set_error(error, "%s is a file; give the folder of a trace", path);
	return visit(&walk, folder->path, 0, error) && check_found(folder, path, error);
}

void trace_folder_close(struct trace_folder *folder)
{
	if (folder->scratch)
		files_remove(folder->scratch);
	g_free(folder->scratch);
	g_free(folder->foreign_metadata);
	free(folder->path);
	g_clear_pointer(&folder->traces, g_hash_table_unref);
	g_clear_pointer(&folder->damage, g_ptr_array_unref);
}
