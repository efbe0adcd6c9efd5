#include "analysis/model/side_info.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "analysis/util/failure.h"

#define FACTS_VERSION 1
#define MAX_FOLDER_DEPTH 4

static void launch_free(void *data)
{
	struct launch *launch = data;

	g_array_unref(launch->stopped_pids);
	g_free(launch);
}

struct facts *facts_new(void)
{
	struct facts *facts = g_new0(struct facts, 1);

	facts->launches = g_ptr_array_new_with_free_func(launch_free);
	facts->recordings = g_ptr_array_new_with_free_func(g_free);
	facts->losses = g_ptr_array_new_with_free_func(g_free);
	facts->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	facts->strings = g_string_chunk_new(4096);
	return facts;
}

void facts_free(struct facts *facts)
{
	g_ptr_array_unref(facts->launches);
	g_ptr_array_unref(facts->recordings);
	g_ptr_array_unref(facts->losses);
	g_hash_table_unref(facts->places);
	g_string_chunk_free(facts->strings);
	g_free(facts);
}

static const char *get_text(struct facts *facts, const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return g_string_chunk_insert_const(facts->strings, text ? text : "");
}

static json_int_t get_number(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static const char *get_command(struct facts *facts, const json_t *words)
{
	g_autoptr(GString) command = g_string_new(NULL);

	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = json_string_value(json_array_get(words, i)) ?: "";
		const bool is_plain = *word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!");
		g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);

		g_string_append_printf(command, "%s%s", i ? " " : "", quoted);
	}
	return g_string_chunk_insert_const(facts->strings, command->str);
}

static void read_stop(struct facts *facts, struct launch *launch, const json_t *stopped)
{
	const json_t *pids = json_object_get(stopped, "pids");
	const bool is_timeout = g_str_equal(get_text(facts, stopped, "by"), "timeout");

	launch->stop = is_timeout ? STOP_TIMEOUT : STOP_INTERRUPT;
	launch->stop_time = get_number(stopped, "time");
	for (size_t i = 0; i < json_array_size(pids); i++) {
		const uint32_t pid = json_integer_value(json_array_get(pids, i));

		g_array_append_val(launch->stopped_pids, pid);
	}
}

static void add_launch(struct facts *facts, const json_t *root)
{
	struct launch *launch = g_new0(struct launch, 1);

	launch->host = get_text(facts, root, "host");
	launch->recording = get_text(facts, root, "recording");
	launch->command = get_command(facts, json_object_get(root, "command"));
	launch->pid = get_number(root, "pid");
	launch->rank = json_object_get(root, "rank") ? (int32_t)get_number(root, "rank") : -1;
	launch->ranks = get_number(root, "ranks");
	launch->has_ended = json_object_get(root, "exit_status") || json_object_get(root, "signal");
	launch->exit_status = (int)get_number(root, "exit_status");
	launch->signal = (int)get_number(root, "signal");
	launch->end_time = get_number(root, "end_time");
	launch->is_attach = json_is_true(json_object_get(root, "attached"));
	launch->stopped_pids = g_array_new(false, false, sizeof(uint32_t));
	if (json_object_get(root, "stopped"))
		read_stop(facts, launch, json_object_get(root, "stopped"));
	g_ptr_array_add(facts->launches, launch);
}

static char *place_key(const char *object, uint64_t offset, const char *build)
{
	return g_strdup_printf("%" PRIx64 " %s %s", offset, build, object);
}

static void add_place(struct facts *facts, const json_t *address)
{
	struct code_place *place = g_new0(struct code_place, 1);

	place->file = get_text(facts, address, "file");
	place->function = get_text(facts, address, "function");
	place->line = get_number(address, "line");
	place->column = get_number(address, "column");
	place->was_rebuilt = json_is_true(json_object_get(address, "rebuilt"));
	g_hash_table_replace(facts->places,
			     place_key(get_text(facts, address, "object"),
				       get_number(address, "offset"),
				       get_text(facts, address, "build")),
			     place);
}

static void add_loss(struct facts *facts, struct recording_facts *recording, const json_t *loss)
{
	const char *cause = get_text(facts, loss, "cause");
	const char *message = get_text(facts, loss, "message");

	g_ptr_array_add(facts->losses, g_strdup(*message ? message : "Events were lost."));
	if (!g_str_equal(cause, "outlived") && !g_str_equal(cause, "no_buffers") &&
	    !json_is_true(json_object_get(loss, "shown_by_streams")))
		recording->has_holes = true;
}

static void read_state(struct facts *facts, struct recording_facts *recording, const json_t *root)
{
	const char *state = get_text(facts, root, "state");

	if (g_str_equal(state, "finished"))
		return;
	recording->has_holes |= !g_str_equal(state, "snapshot");
	g_ptr_array_add(
		facts->losses,
		g_strdup_printf(
			g_str_equal(state, "snapshot")
				? "This is a snapshot: the program on %s was still running."
				: "The recording on %s has not finished, so its end is missing.",
			recording->host));
}

static void add_recording(struct facts *facts, const char *name, const json_t *root)
{
	struct recording_facts *recording = g_new0(struct recording_facts, 1);
	const json_t *losses = json_object_get(root, "losses");
	const json_t *addresses = json_object_get(root, "addresses");

	recording->name = g_string_chunk_insert_const(facts->strings, name);
	recording->host = get_text(facts, root, "host");
	recording->relay = get_text(facts, root, "relay");
	recording->has_wrapped = json_object_get(root, "whole_since");
	read_state(facts, recording, root);
	for (size_t i = 0; i < json_array_size(losses); i++)
		add_loss(facts, recording, json_array_get(losses, i));
	for (size_t i = 0; i < json_array_size(addresses); i++)
		add_place(facts, json_array_get(addresses, i));
	g_ptr_array_add(facts->recordings, recording);
}

bool facts_add(struct facts *facts, const char *name, const json_t *root, GError **error)
{
	const json_int_t version = get_number(root, "offtrace");
	const char *kind = version ? get_text(facts, root, "kind") : "";

	if (version > FACTS_VERSION)
		return FAIL(
			error,
			"%s.json has format version %lld, and this offtrace reads version %d; use a newer offtrace",
			name, version, FACTS_VERSION);
	if (g_str_equal(kind, "launch"))
		add_launch(facts, root);
	else if (g_str_equal(kind, "recording"))
		add_recording(facts, name, root);
	return true;
}

/* Other JSON files, such as a timeline that was saved here, can be huge: they are not opened. */
static bool is_facts_name(const char *name)
{
	return g_pattern_match_simple("launch.json", name) ||
	       g_pattern_match_simple("launch-*.json", name) ||
	       g_pattern_match_simple("recording-*.json", name);
}

static bool load_file(struct facts *facts, const char *path, const char *name, GError **error)
{
	g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".json"));
	json_error_t problem;
	json_auto_t *root = json_load_file(path, 0, &problem);

	if (root)
		return facts_add(facts, stem, root, error);
	if (access(path, R_OK))
		return FAIL(error, "cannot read %s: %s", path, g_strerror(errno));
	g_ptr_array_add(facts->losses,
			g_strdup_printf("%s is damaged (%s), so how the run ended may be unknown.",
					name, problem.text));
	return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_FOLDER_DEPTH bounds it. */
static bool load_folder(struct facts *facts, const char *folder, unsigned depth, GError **error)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	const char *name;
	bool ok = true;

	while (ok && listing && (name = g_dir_read_name(listing))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		if (is_facts_name(name) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
			ok = load_file(facts, path, name, error);
		else if (name[0] != '.' && depth < MAX_FOLDER_DEPTH &&
			 g_file_test(path, G_FILE_TEST_IS_DIR))
			ok = load_folder(facts, path, depth + 1, error);
	}
	return ok;
}

static int compare_launches(const void *a, const void *b)
{
	const struct launch *first = *(struct launch *const *)a;
	const struct launch *second = *(struct launch *const *)b;

	return COMPARE(first->rank, second->rank);
}

bool facts_load(struct facts *facts, const char *folder, GError **error)
{
	if (!load_folder(facts, folder, 0, error))
		return false;
	g_ptr_array_sort(facts->launches, compare_launches);
	return true;
}

char *facts_find_folder(const char *stream_path)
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

const struct recording_facts *facts_recording(const struct facts *facts, const char *stream_path)
{
	for (unsigned i = 0; stream_path && i < facts->recordings->len; i++) {
		const struct recording_facts *recording = facts->recordings->pdata[i];
		g_autofree char *part = g_strconcat("/", recording->name, "/", NULL);

		if (strstr(stream_path, part))
			return recording;
	}
	return NULL;
}

const struct code_place *facts_place(const struct facts *facts, const struct event_site *site)
{
	g_autofree char *key = place_key(site->object, site->offset, site->build);

	return g_hash_table_lookup(facts->places, key);
}
