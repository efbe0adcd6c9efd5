#include "src/trace/side_file.h"

#include <stdlib.h>
#include <string.h>

#include "src/trace/files.h"
#include "src/util/clock.h"
#include "src/util/for_each.h"

#define SUFFIX ".json"

json_t *side_file_new(const char *kind)
{
	return json_pack("{si ss so}", "offtrace", SIDE_FILE_VERSION, "kind", kind, "host",
			 side_text(g_get_host_name()));
}

json_t *side_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string(valid) : json_null();
}

const char *side_get_text(const json_t *side_file, const char *key)
{
	return json_string_value(json_object_get(side_file, key)) ?: "";
}

json_t *side_now(void)
{
	return json_integer((json_int_t)clock_nanoseconds(CLOCK_REALTIME));
}

json_t *side_add_loss(json_t *side_file, const char *cause, const char *message)
{
	json_t *losses = json_object_get(side_file, "losses");

	for (size_t i = 0; i < json_array_size(losses); i++)
		if (g_str_equal(side_get_text(json_array_get(losses, i), "cause"), cause))
			return json_array_get(losses, i);

	json_t *loss = json_pack("{ss so}", "cause", cause, "message", side_text(message));

	json_array_append_new(losses, loss);
	return loss;
}

gboolean side_file_write(const json_t *side_file, const char *folder, const char *name,
			 GError **error)
{
	g_autofree char *path = g_strconcat(folder, "/", name, SUFFIX, NULL);
	g_autofree char *text = json_dumps(side_file, JSON_INDENT(2));
	g_autofree char *lines = g_strconcat(text, "\n", NULL);

	return files_replace(path, lines, -1, error);
}

json_t *side_file_read(const char *folder, const char *name)
{
	g_autofree char *path = g_strconcat(folder, "/", name, SUFFIX, NULL);

	return json_load_file(path, 0, NULL);
}

json_t *side_file_read_all(const char *folder, const char *kind)
{
	g_autofree char *pattern = g_strconcat(kind, "*" SUFFIX, NULL);
	g_autoptr(GPtrArray) files = files_named(folder, pattern);
	json_t *all = json_object();

	FOR_EACH(const char, file, files) {
		g_autofree char *name = g_strndup(file, strlen(file) - strlen(SUFFIX));

		json_object_set_new(all, name, side_file_read(folder, name) ?: json_object());
	}
	return all;
}

gboolean source_is_systems(const char *file)
{
	return g_str_has_prefix(file, "/usr/include/") || strstr(file, "/include/c++/") ||
	       strstr(file, "/lib/clang/") || strstr(file, "/libsanitizer/") ||
	       strstr(file, "compiler-rt/");
}

gboolean object_is_systems(const char *path)
{
	/* clang-format off */
	static const char *const patterns[] = {
		"/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*", "*/vgpreload_*", "*/libofftrace-*",
		"*/libomptarget*", "*/offtrace/*.so", "*/libomp.so*", "*/libmpi*",
		"*/libc.so*", "*/ld-linux*", "*/libffi.so*", "*/libstdc++.so*", "*/libgcc_s.so*", NULL};
	/* clang-format on */

	for (const char *const *pattern = patterns; *pattern; pattern++)
		if (g_pattern_match_simple(*pattern, path))
			return TRUE;
	return FALSE;
}
