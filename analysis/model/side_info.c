#include "analysis/model/side_info.h"

#include <inttypes.h>
#include <string.h>

#include "src/trace/side_reader.h"

static void launch_free(void *data)
{
	struct launch *launch = data;

	g_array_unref(launch->stopped_pids);
	json_decref(launch->uses);
	json_decref(launch->engine_pids);
	g_free(launch);
}

static void free_place(void *data)
{
	struct code_place *place = data;

	g_ptr_array_unref(place->parameters);
	g_free(place);
}

static void free_recording(void *data)
{
	g_array_unref(((struct recording_info *)data)->sums);
	g_free(data);
}

struct side_info *side_info_new(void)
{
	struct side_info *info = g_new0(struct side_info, 1);

	info->launches = g_ptr_array_new_with_free_func(launch_free);
	info->recordings = g_ptr_array_new_with_free_func(free_recording);
	info->losses = g_ptr_array_new_with_free_func(g_free);
	info->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_place);
	info->labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	info->strings = g_string_chunk_new(4096);
	return info;
}

void side_info_free(struct side_info *info)
{
	g_ptr_array_unref(info->launches);
	g_ptr_array_unref(info->recordings);
	g_ptr_array_unref(info->losses);
	g_hash_table_unref(info->places);
	g_hash_table_unref(info->labels);
	g_string_chunk_free(info->strings);
	g_free(info);
}

static const char *get_text(struct side_info *info, const json_t *object, const char *key)
{
	return g_string_chunk_insert_const(info->strings, side_get_text(object, key));
}

static json_int_t get_number(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static const char *get_command(struct side_info *info, const json_t *words)
{
	g_autoptr(GString) command = g_string_new(NULL);

	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = json_string_value(json_array_get(words, i)) ?: "";
		const bool is_plain = *word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!");
		g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);

		g_string_append_printf(command, "%s%s", i ? " " : "", quoted);
	}
	return g_string_chunk_insert_const(info->strings, command->str);
}

static void read_stop(struct side_info *info, struct launch *launch, const json_t *stopped)
{
	const json_t *pids = json_object_get(stopped, "pids");
	const bool is_timeout = g_str_equal(get_text(info, stopped, "by"), "timeout");

	launch->stop = is_timeout ? STOP_TIMEOUT : STOP_INTERRUPT;
	launch->stop_time = get_number(stopped, "time");
	for (size_t i = 0; i < json_array_size(pids); i++) {
		const uint32_t pid = json_integer_value(json_array_get(pids, i));

		g_array_append_val(launch->stopped_pids, pid);
	}
}

static void read_exact(struct side_info *info, struct launch *launch, const json_t *exact)
{
	const char *failure = side_get_text(exact, "failure");
	g_autofree char *loss = g_strconcat(failure, ".", NULL);

	launch->uses = json_incref(json_object_get(exact, "uses"));
	launch->engine_pids = json_incref(json_object_get(exact, "pids"));
	launch->has_engine_failed = *failure;
	if (*failure && !g_ptr_array_find_with_equal_func(info->losses, loss, g_str_equal, NULL))
		g_ptr_array_add(info->losses, g_steal_pointer(&loss));
}

static void add_launch(struct side_info *info, const json_t *root)
{
	struct launch *launch = g_new0(struct launch, 1);

	launch->host = get_text(info, root, "host");
	launch->recording = get_text(info, root, "recording");
	launch->command = get_command(info, json_object_get(root, "command"));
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
		read_stop(info, launch, json_object_get(root, "stopped"));
	read_exact(info, launch, json_object_get(root, "exact"));
	g_ptr_array_add(info->launches, launch);
}

static char *place_key(const char *object, uint64_t offset, const char *build)
{
	return g_strdup_printf("%" PRIx64 " %s %s", offset, build, object);
}

static struct code_frame get_frame(struct side_info *info, const json_t *frame)
{
	return (struct code_frame){get_text(info, frame, "file"), get_text(info, frame, "function"),
				   get_number(frame, "line"), get_number(frame, "column")};
}

static void add_place(struct side_info *info, const json_t *address)
{
	const json_t *frames = json_object_get(address, "frames");
	const size_t count = json_array_size(frames);
	const json_t *parameters = json_object_get(address, "parameters");
	struct code_place *place = g_malloc0(sizeof(*place) + count * sizeof(*place->frames));

	place->own = get_frame(info, address);
	place->frame_count = count;
	for (size_t i = 0; i < count; i++)
		place->frames[i] = get_frame(info, json_array_get(frames, i));
	place->parameters = g_ptr_array_new();
	for (size_t i = 0; i < json_array_size(parameters); i++)
		g_ptr_array_add(place->parameters,
				g_string_chunk_insert_const(
					info->strings,
					json_string_value(json_array_get(parameters, i)) ?: ""));
	place->was_rebuilt = json_is_true(json_object_get(address, "rebuilt"));
	g_hash_table_replace(info->places,
			     place_key(get_text(info, address, "object"),
				       get_number(address, "offset"),
				       get_text(info, address, "build")),
			     place);
}

static char *label_key(const char *recording, uint32_t pid, uint64_t mapping, uint64_t host)
{
	return g_strdup_printf("%" PRIx32 " %" PRIx64 " %" PRIx64 " %s", pid, mapping, host,
			       recording);
}

static void add_label(struct side_info *info, const char *recording, const json_t *label)
{
	g_hash_table_replace(info->labels,
			     label_key(recording, get_number(label, "pid"),
				       get_number(label, "mapping"),
				       get_number(label, "host_address")),
			     (char *)get_text(info, label, "name"));
}

static void add_loss(struct side_info *info, struct recording_info *recording, const json_t *loss)
{
	const char *cause = get_text(info, loss, "cause");
	const char *message = get_text(info, loss, "message");

	g_ptr_array_add(info->losses, g_strdup(*message ? message : "Events were lost."));
	if (!g_str_equal(cause, "outlived") && !g_str_equal(cause, "no_buffers") &&
	    !json_is_true(json_object_get(loss, "shown_by_streams")))
		recording->has_holes = true;
}

static void read_state(struct side_info *info, struct recording_info *recording, const json_t *root)
{
	const char *state = get_text(info, root, "state");

	if (g_str_equal(state, "finished"))
		return;
	recording->has_holes |= !g_str_equal(state, "snapshot");
	g_ptr_array_add(
		info->losses,
		g_strdup_printf(
			g_str_equal(state, "snapshot")
				? "This is a snapshot: the program on %s was still running."
				: "The recording on %s has not finished, so its end is missing.",
			recording->host));
}

static GArray *read_sums(const json_t *list)
{
	GArray *sums = g_array_new(false, false, sizeof(struct whole_sum));

	for (size_t i = 0; i < json_array_size(list); i++) {
		uint64_t values[11];

		for (size_t at = 0; at < G_N_ELEMENTS(values); at++)
			values[at] = (uint64_t)json_integer_value(
				json_array_get(json_array_get(list, i), at));

		const struct whole_sum sum = {values[0],	   (enum sum_kind)values[1],
					      (int32_t)values[3],  values[2] % 64,
					      (uint32_t)values[4], (uint32_t)values[5],
					      values[6],	   values[7],
					      values[8],	   values[9],
					      values[10]};

		g_array_append_val(sums, sum);
	}
	return sums;
}

static void add_recording(struct side_info *info, const char *name, const json_t *root)
{
	struct recording_info *recording = g_new0(struct recording_info, 1);
	const json_t *losses = json_object_get(root, "losses");
	const json_t *addresses = json_object_get(root, "addresses");
	const json_t *labels = json_object_get(root, "labels");

	recording->name = g_string_chunk_insert_const(info->strings, name);
	recording->host = get_text(info, root, "host");
	recording->relay = get_text(info, root, "relay");
	recording->has_wrapped = json_object_get(root, "whole_since");
	recording->sums = read_sums(json_object_get(root, "sums"));
	if (info->recordings->len)
		info->has_several_hosts |=
			recording->host !=
			((const struct recording_info *)info->recordings->pdata[0])->host;
	read_state(info, recording, root);
	for (size_t i = 0; i < json_array_size(losses); i++)
		add_loss(info, recording, json_array_get(losses, i));
	for (size_t i = 0; i < json_array_size(addresses); i++)
		add_place(info, json_array_get(addresses, i));
	for (size_t i = 0; i < json_array_size(labels); i++)
		add_label(info, name, json_array_get(labels, i));
	g_ptr_array_add(info->recordings, recording);
}

void side_info_add(void *info, const char *name, const json_t *root)
{
	if (g_str_equal(side_get_text(root, "kind"), "launch"))
		add_launch(info, root);
	else if (g_str_equal(side_get_text(root, "kind"), "recording"))
		add_recording(info, name, root);
}

static int compare_launches(const void *a, const void *b)
{
	const struct launch *first = *(struct launch *const *)a;
	const struct launch *second = *(struct launch *const *)b;

	return COMPARE(first->rank, second->rank);
}

void side_info_sort(struct side_info *info)
{
	g_ptr_array_sort(info->launches, compare_launches);
}

bool side_info_load(struct side_info *info, const char *folder, GError **error)
{
	if (!side_reader_visit(folder, side_info_add, info, info->losses, error))
		return false;
	side_info_sort(info);
	return true;
}

const struct recording_info *side_info_recording(const struct side_info *info,
						 const char *stream_path)
{
	for (unsigned i = 0; stream_path && i < info->recordings->len; i++) {
		const struct recording_info *recording = info->recordings->pdata[i];
		g_autofree char *part = g_strconcat("/", recording->name, "/", NULL);

		if (strstr(stream_path, part))
			return recording;
	}
	return NULL;
}

const struct code_place *side_info_place(const struct side_info *info,
					 const struct event_site *site)
{
	g_autofree char *key = place_key(site->object, site->offset, site->build);

	return g_hash_table_lookup(info->places, key);
}

const char *side_info_label(const struct side_info *info, const struct recording_info *recording,
			    const struct mapping *mapping)
{
	const struct process *process = mapping->process;

	if (!g_hash_table_size(info->labels) || !recording)
		return NULL;

	g_autofree char *key = label_key(recording->name, process->pid, mapping->id, mapping->host);

	return g_hash_table_lookup(info->labels, key);
}
