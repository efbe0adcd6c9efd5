#include "src/trace/side_reader.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "src/trace/failure.h"
#include "src/trace/files.h"

#define MAX_FOLDER_DEPTH 4

struct walk {
	side_file_visitor *visit;
	void *context;
	GPtrArray *damage;
};

/* Other JSON files, such as a timeline that was saved here, can be huge: they are not opened. */
static gboolean is_side_file_name(const char *name)
{
	return g_pattern_match_simple("launch.json", name) ||
	       g_pattern_match_simple("launch-*.json", name) ||
	       g_pattern_match_simple("recording-*.json", name);
}

static gboolean visit_file(const struct walk *walk, const char *path, const char *name,
			   GError **error)
{
	g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".json"));
	json_error_t problem;
	g_autoptr(json_t) root = json_load_file(path, 0, &problem);
	const json_int_t version = json_integer_value(json_object_get(root, "offtrace"));

	if (!root && access(path, R_OK))
		return fail_with(error, "cannot read %s: %s", path, g_strerror(errno));
	if (version > SIDE_FILE_VERSION)
		return fail_with(
			error,
			"%s has format version %lld, and this offtrace reads version %d; use a newer offtrace",
			name, version, SIDE_FILE_VERSION);
	if (!root)
		g_ptr_array_add(
			walk->damage,
			g_strdup_printf("%s is damaged (%s), so how the run ended may be unknown.",
					name, problem.text));
	else if (version)
		walk->visit(walk->context, stem, root);
	return TRUE;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_FOLDER_DEPTH bounds it. */
static gboolean visit_folder(const struct walk *walk, const char *folder, unsigned depth,
			     GError **error)
{
	g_autoptr(GPtrArray) names = files_named(folder, "*");
	gboolean ok = TRUE;

	for (guint i = 0; ok && i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (is_side_file_name(name) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
			ok = visit_file(walk, path, name, error);
		else if (depth < MAX_FOLDER_DEPTH && g_file_test(path, G_FILE_TEST_IS_DIR))
			ok = visit_folder(walk, path, depth + 1, error);
	}
	return ok;
}

gboolean side_reader_visit(const char *folder, side_file_visitor *visit, void *context,
			   GPtrArray *damage, GError **error)
{
	return visit_folder(&(struct walk){visit, context, damage}, folder, 0, error);
}

char *side_reader_find_folder(const char *stream_path)
{
	g_autofree char *path = g_strdup(stream_path);

	for (char *slash; (slash = strrchr(path, '/'));) {
		g_autofree char *beside = g_strconcat(path, ".json", NULL);

		if (g_str_has_prefix(slash, "/recording-") &&
		    g_file_test(beside, G_FILE_TEST_IS_REGULAR))
			return g_path_get_dirname(path);
		*slash = '\0';
	}
	return NULL;
}
