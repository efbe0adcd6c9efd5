#include "src/trace/survey.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"
#include "src/trace/metadata.h"
#include "src/trace/side_file.h"
#include "src/trace/view.h"
#include "src/util/for_each.h"

/* LTTng's deepest layout, a snapshot on a relay, has eight levels. */
#define MAX_DEPTH 12
/* So that a folder such as / or $HOME is refused in a moment. */
#define MAX_FOLDERS_BEFORE_A_TRACE 20000
#define MAX_NAMED_FILES 8

static const char *relative(const struct survey *survey, const char *path)
{
	const char *rest = path + strlen(survey->path);

	return rest + (*rest == '/');
}

static void add_damage(struct survey *survey, const char *path, const char *what)
{
	g_autofree char *start = g_strconcat(relative(survey, path), " is ", NULL);

	FOR_EACH(const char, sentence, survey->damage)
		if (g_str_has_prefix(sentence, start))
			return;
	if (survey->damage->len < MAX_NAMED_FILES)
		g_ptr_array_add(survey->damage, g_strconcat(start, what, NULL));
	else if (survey->damage->len == MAX_NAMED_FILES)
		g_ptr_array_add(survey->damage, g_strdup("More files are damaged."));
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
	FOR_EACH_ITEM(const struct stream_file, file, streams)
		if (strncmp(file->name, name, stem + 1) == 0)
			return true;
	return false;
}

static bool cannot_read(const char *path, int cause, GError **error)
{
	return fail_with(error, "cannot read %s: %s", path, g_strerror(cause));
}

/* Returns whether Babeltrace can read the stream as it is. */
static bool judge_stream(struct survey *survey, const char *trace, const struct stream_file *file)
{
	g_autofree char *path = g_build_filename(trace, file->name, NULL);
	g_autofree char *index = g_strconcat(trace, "/index/", file->name, ".idx", NULL);
	const int index_excess = stream_compare_index(&file->stream, index);
	const bool is_whole = file->stream.whole_size == file->stream.size;

	survey->packets += file->stream.headers->len;
	if (!is_whole || index_excess > 0)
		add_damage(survey, path, "cut or damaged; it was read up to there.");
	return is_whole && !index_excess;
}

/* Returns whether Babeltrace can read the folder as it is. */
static bool judge_files(struct survey *survey, const char *trace, const GArray *streams,
			const GPtrArray *others)
{
	bool is_sound = !others->len;

	FOR_EACH_ITEM(const struct stream_file, file, streams)
		is_sound &= judge_stream(survey, trace, file);
	FOR_EACH(const char, name, others) {
		g_autofree char *path = g_build_filename(trace, name, NULL);

		if (is_named_like_a_stream(name, streams))
			add_damage(survey, path, "damaged from its start, and was left out.");
	}
	return is_sound;
}

/* Sorts the trace's files into its streams and the names of the others. */
static bool list_files(const char *trace, const uint8_t *uuid, GArray *streams, GPtrArray *others,
		       GError **error)
{
	g_autoptr(GPtrArray) names = files_named(trace, "*");

	FOR_EACH(const char, name, names) {
		g_autofree char *path = g_build_filename(trace, name, NULL);

		if (g_str_equal(name, METADATA_NAME) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
			continue;

		struct stream_file file = {g_strdup(name), stream_read(path)};
		const int cause = file.stream.error;

		/* A name with a dot or a blank is a copy that an editor or a person has made. */
		if (!cause && !strpbrk(name, ".~ ") &&
		    (!file.stream.size || memcmp(file.stream.uuid, uuid, UUID_SIZE) == 0)) {
			g_array_append_val(streams, file);
			continue;
		}
		stream_clear(&file.stream);
		g_ptr_array_add(others, file.name);
		if (cause && is_named_like_our_stream(name))
			return cannot_read(path, cause, error);
	}
	return true;
}

static void add_part(struct survey *survey, const uint8_t *uuid, char *part)
{
	g_autoptr(GBytes) key = g_bytes_new(uuid, UUID_SIZE);

	if (!g_hash_table_contains(survey->traces, key))
		g_hash_table_insert(survey->traces, g_bytes_ref(key),
				    g_ptr_array_new_with_free_func(g_free));
	g_ptr_array_add(g_hash_table_lookup(survey->traces, key), part);
}

static bool add_streams(struct survey *survey, const char *trace, const char *metadata,
			const uint8_t *uuid, GError **error)
{
	g_autoptr(GArray) streams = g_array_new(false, false, sizeof(struct stream_file));
	g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);

	g_array_set_clear_func(streams, stream_file_clear);
	if (!list_files(trace, uuid, streams, others, error))
		return false;

	const bool is_sound = judge_files(survey, trace, streams, others) &&
			      g_str_has_suffix(metadata, "/" METADATA_NAME);
	char *part = is_sound ? g_strdup(trace)
			      : view_make(&survey->scratch, trace, metadata, streams, error);

	if (part)
		add_part(survey, uuid, part);
	return part;
}

static bool holds_our_streams(const char *trace)
{
	g_autoptr(GPtrArray) names = files_named(trace, "*");

	FOR_EACH(const char, name, names)
		if (is_named_like_our_stream(name))
			return true;
	return false;
}

static bool is_of_unfinished_recording(const char *trace)
{
	const char *inside = g_strrstr(trace, "/ust/");
	g_autofree char *name = g_strndup(trace, inside ? (size_t)(inside - trace) : 0);
	g_autoptr(json_t) recording = inside ? side_file_read("", name) : NULL;

	return g_str_equal(side_get_text(recording, "state"), "recording");
}

static bool refuse_metadata(struct survey *survey, const char *trace, const char *path,
			    enum metadata_kind kind, GError **error)
{
	if (!is_of_unfinished_recording(trace))
		return fail_with(
			error,
			"%s is cut or damaged%s, and no event can be read without it; copy the trace again",
			path, kind == METADATA_FOREIGN ? " or from another trace" : "");
	survey->has_undescribed_trace = true;
	add_damage(survey, path, "not yet written, so the first moments' events cannot be read.");
	return true;
}

/* Foreign metadata is a stray file or another tracer's, unless it stands in the place of ours. */
static bool add_trace(struct survey *survey, const char *trace, const char *late, GError **error)
{
	g_autofree char *early = g_build_filename(trace, EARLY_METADATA_NAME, NULL);
	const char *path = g_file_test(early, G_FILE_TEST_IS_REGULAR) ? early : late;

	if (access(path, R_OK) != 0)
		return cannot_read(path, errno, error);

	const struct metadata metadata = metadata_check(path);

	if (metadata.kind == METADATA_DAMAGED ||
	    (metadata.kind == METADATA_FOREIGN && holds_our_streams(trace)))
		return refuse_metadata(survey, trace, path, metadata.kind, error);
	if (metadata.kind == METADATA_FOREIGN) {
		survey->foreign_metadata = survey->foreign_metadata ?: g_strdup(path);
		return true;
	}
	survey->has_ctf_2 |= metadata.is_ctf_2;
	return add_streams(survey, trace, path, metadata.uuid, error);
}

/* A finished recording lists its files, so one that is cut between packets, or gone, shows too. */
static void check_listed_files(struct survey *survey, const char *side_path)
{
	g_autofree char *recording = g_strndup(side_path, strlen(side_path) - strlen(".json"));
	json_auto_t *side_file = json_load_file(side_path, 0, NULL);
	const char *name;
	json_t *size;

	survey->has_side_files = true;
	json_object_foreach(json_object_get(side_file, "files"), name, size)
	{
		g_autofree char *path = g_build_filename(recording, name, NULL);
		GStatBuf status;

		if (g_stat(path, &status) != 0)
			add_damage(survey, path, "missing.");
		else if (status.st_size < json_integer_value(size))
			add_damage(survey, path, "cut; it was read up to there.");
	}
}

struct walk {
	struct survey *survey;
	GHashTable *visited; /* Real paths, since links can lead in circles. */
};

static bool is_worth_visiting(struct walk *walk, const char *path, unsigned depth)
{
	const bool is_lost = g_hash_table_size(walk->visited) > MAX_FOLDERS_BEFORE_A_TRACE &&
			     !g_hash_table_size(walk->survey->traces);
	char *real = depth > MAX_DEPTH || is_lost ? NULL : realpath(path, NULL);

	return real && g_hash_table_add(walk->visited, real);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool visit(struct walk *walk, const char *path, unsigned depth, GError **error)
{
	if (!is_worth_visiting(walk, path, depth))
		return true;
	if (access(path, R_OK | X_OK) != 0 && strstr(relative(walk->survey, path), "recording-"))
		return cannot_read(path, errno, error);

	g_autoptr(GPtrArray) names = files_named(path, "*");
	bool ok = true;

	for (unsigned i = 0; ok && i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *entry = g_build_filename(path, name, NULL);

		if (g_file_test(entry, G_FILE_TEST_IS_DIR))
			ok = visit(walk, entry, depth + 1, error);
		else if (!g_file_test(entry, G_FILE_TEST_IS_REGULAR))
			continue;
		else if (g_str_equal(name, METADATA_NAME))
			ok = add_trace(walk->survey, path, entry, error);
		else if (g_pattern_match_simple("recording-*.json", name))
			check_listed_files(walk->survey, entry);
	}
	return ok;
}

static bool visit_recording(struct walk *walk, GError **error)
{
	g_autofree char *path = g_build_filename(walk->survey->path, walk->survey->only, NULL);
	g_autofree char *side_path = g_strconcat(path, ".json", NULL);
	const bool ok = visit(walk, path, 1, error);

	check_listed_files(walk->survey, side_path);
	return ok;
}

static bool check_found(const struct survey *survey, const char *path, GError **error)
{
	if (g_hash_table_size(survey->traces) || survey->has_undescribed_trace)
		return true;
	if (survey->foreign_metadata)
		return fail_with(
			error,
			"%s does not describe a trace of the offtrace runtime; record one with `offtrace run`",
			survey->foreign_metadata);
	if (survey->damage->len)
		return fail_with(error, "the trace in %s has lost its metadata; copy it again",
				 path);
	return survey->has_side_files ||
	       fail_with(error, "%s holds no trace; record one with `offtrace run -o DIR`", path);
}

bool survey_open(struct survey *survey, const char *path, GError **error)
{
	g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
	struct walk walk = {survey, visited};

	survey->traces =
		g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				      (GDestroyNotify)g_ptr_array_unref);
	survey->damage = g_ptr_array_new_with_free_func(g_free);
	survey->path = realpath(path, NULL);
	if (!survey->path || access(path, R_OK) != 0)
		return fail_with(error, "cannot read the trace %s: %s", path, g_strerror(errno));
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return fail_with(error, "%s is a file; give the folder of a trace", path);
	if (access(path, X_OK) != 0)
		return cannot_read(path, errno, error);
	if (survey->only)
		return visit_recording(&walk, error);
	return visit(&walk, survey->path, 0, error) && check_found(survey, path, error);
}

void survey_close(struct survey *survey)
{
	scratch_remove(&survey->scratch);
	g_free(survey->foreign_metadata);
	free(survey->path);
	g_clear_pointer(&survey->traces, g_hash_table_unref);
	g_clear_pointer(&survey->damage, g_ptr_array_unref);
}
