#include "src/trace/shares.h"

#include <string.h>

#include "src/trace/files.h"
#include "src/trace/metadata.h"
#include "src/util/for_each.h"

#define DEEPEST 4
#define DIGEST G_CHECKSUM_MD5
#define DIGEST_LENGTH 32

static void share_free(void *data)
{
	struct share *share = data;

	g_free(share->folder);
	g_free(share->name);
	g_free(share->host);
	g_ptr_array_unref(share->launches);
	g_checksum_free(share->stamp);
	g_free(share);
}

static void stamp_text(GChecksum *stamp, const char *text)
{
	g_checksum_update(stamp, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* By its size and time, as reading it would cost what the result is to save. */
static void stamp_file(GChecksum *stamp, const char *folder, const char *path)
{
	struct stat file = {0};

	stat(path, &file);

	const gint64 facts[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};

	stamp_text(stamp, path + strlen(folder));
	g_checksum_update(stamp, (const guchar *)facts, sizeof(facts));
}

static char *stem_of(const char *file)
{
	return g_strndup(file, strlen(file) - strlen(".json"));
}

struct search {
	struct shares *shares;
	GHashTable *by_name;
	json_int_t ranks, launches;
};

static gboolean add_launch(struct search *search, const char *folder, const char *file)
{
	g_autofree char *name = stem_of(file), *path = g_build_filename(folder, file, NULL);
	g_autoptr(json_t) launch = side_file_read(folder, name);
	struct share *share =
		g_hash_table_lookup(search->by_name, side_get_text(launch, "recording"));

	if (!share || !g_str_equal(share->folder, folder) ||
	    json_integer_value(json_object_get(launch, "offtrace")) != SIDE_FILE_VERSION)
		return FALSE;
	g_ptr_array_add(share->launches, g_steal_pointer(&name));
	stamp_file(share->stamp, folder, path);
	share->host = share->host ?: g_strdup(side_get_text(launch, "host"));
	search->ranks = MAX(search->ranks, json_integer_value(json_object_get(launch, "ranks")));
	search->launches++;
	return TRUE;
}

static gboolean add_share(struct search *search, const char *folder, const char *file)
{
	struct share *share = g_new(struct share, 1);

	*share = (struct share){g_strdup(folder), stem_of(file), NULL,
				g_ptr_array_new_with_free_func(g_free), g_checksum_new(DIGEST)};
	g_ptr_array_add(search->shares->list, share);
	return g_hash_table_insert(search->by_name, share->name, share);
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it. */
static gboolean visit(struct search *search, const char *folder, unsigned depth)
{
	g_autoptr(GPtrArray) names = files_named(folder, "*");
	gboolean ok = depth <= DEEPEST;

	FOR_EACH(const char, name, names)
		if (g_pattern_match_simple("recording-*.json", name))
			ok = ok && add_share(search, folder, name);
	FOR_EACH(const char, name, names) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (g_pattern_match_simple("launch*.json", name))
			ok = ok && add_launch(search, folder, name);
		else if (g_str_equal(name, METADATA_NAME))
			ok = FALSE;
		else if (!g_hash_table_contains(search->by_name, name) &&
			 g_file_test(path, G_FILE_TEST_IS_DIR))
			ok = ok && visit(search, path, depth + 1);
	}
	return ok;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp((*(struct share *const *)a)->name, (*(struct share *const *)b)->name);
}

gboolean shares_find(struct shares *shares, const char *folder)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	struct search search = {shares, by_name, 0, 0};

	*shares = (struct shares){.list = g_ptr_array_new_with_free_func(share_free)};
	if (!visit(&search, folder, 0) || !shares->list->len)
		return FALSE;
	g_ptr_array_sort(shares->list, compare_names);
	/* On a host's own disk, only the number of ranks tells of the others. */
	shares->has_several_hosts = shares->list->len == 1 && search.ranks > search.launches;
	FOR_EACH(const struct share, share, shares->list) {
		if (!share->host)
			return FALSE;
		shares->has_several_hosts |= !g_str_equal(
			share->host, ((const struct share *)shares->list->pdata[0])->host);
	}
	return TRUE;
}

void shares_clear(struct shares *shares)
{
	g_clear_pointer(&shares->list, g_ptr_array_unref);
}

char *share_path(const struct share *share)
{
	return g_build_filename(share->folder, share->name, NULL);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

char *share_stamp(const struct share *share, const char *maker)
{
	g_autoptr(GChecksum) stamp = g_checksum_copy(share->stamp);
	g_autofree char *path = share_path(share);
	g_autoptr(GPtrArray) files = files_below(path);

	g_ptr_array_add(files, g_strconcat(path, ".json", NULL));
	g_ptr_array_sort(files, compare_paths);
	FOR_EACH(const char, file, files)
		stamp_file(stamp, share->folder, file);
	stamp_text(stamp, maker);
	return g_strdup(g_checksum_get_string(stamp));
}

static char *digest_of(const char *stamp, const void *bytes, gsize size)
{
	g_autoptr(GChecksum) digest = g_checksum_new(DIGEST);

	stamp_text(digest, stamp);
	g_checksum_update(digest, bytes, (gssize)size);
	return g_strdup(g_checksum_get_string(digest));
}

gboolean share_write_result(const char *path, const char *stamp, const GByteArray *result,
			    GError **error)
{
	g_autofree char *digest = digest_of(stamp, result->data, result->len);
	g_autoptr(GString) file =
		g_string_append_len(g_string_new(digest), (const char *)result->data, result->len);

	return files_replace(path, file->str, (gssize)file->len, error);
}

GBytes *share_read_result(const char *path, const char *stamp)
{
	g_autofree char *file = NULL;
	gsize size;

	if (!g_file_get_contents(path, &file, &size, NULL) || size < DIGEST_LENGTH)
		return NULL;

	g_autofree char *digest = digest_of(stamp, file + DIGEST_LENGTH, size - DIGEST_LENGTH);

	return memcmp(digest, file, DIGEST_LENGTH)
		       ? NULL
		       : g_bytes_new(file + DIGEST_LENGTH, size - DIGEST_LENGTH);
}
