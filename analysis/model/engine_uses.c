#include "analysis/model/engine_uses.h"

#include <inttypes.h>

#include "analysis/model/internal.h"
#include "src/trace/side_file.h"

/* No event's site has an id from here on. */
#define FIRST_SITE UINT32_C(0x80000000)

static const char *text_of(const struct process *process, const json_t *object, const char *key)
{
	return run_intern(process->run, side_get_text(object, key));
}

static uint64_t number_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

/* One site for each line. */
static const struct site *site_of(struct process *process, const json_t *place, GHashTable *sites)
{
	const uint32_t line = number_of(place, "line");
	const char *file = text_of(process, place, "file");
	const char *object = text_of(process, place, "object");
	g_autofree char *text = line ? g_strdup_printf("%s:%" PRIu32, path_last_part(file), line)
				     : g_strdup_printf("%s+0x%" PRIx64, path_last_part(object),
						       number_of(place, "offset"));
	struct site *site = g_hash_table_lookup(sites, text);

	if (site || !place)
		return site ?: process->unknown_site;
	site = process_site(process, FIRST_SITE + g_hash_table_size(sites));
	site->is_defined = true;
	site->name = text_of(process, place, "function");
	site->file = file;
	site->line = line;
	site->column = number_of(place, "column");
	site->object = object;
	site->offset = number_of(place, "offset");
	site->place = run_intern(process->run, text);
	g_hash_table_insert(sites, (char *)site->place, site);
	return site;
}

static bool find_kind(const char *how, enum use_kind *kind)
{
	static const char *const names[] = {[USE_VALUE] = "value",
					    [USE_EXIT] = "exit",
					    [USE_WRITTEN] = "written",
					    [USE_SENT] = "sent",
					    [USE_READ] = "read"};

	for (*kind = 0; *kind < G_N_ELEMENTS(names); ++*kind)
		if (g_str_equal(how, names[*kind]))
			return true;
	return false;
}

GArray *process_engine_uses(struct process *process)
{
	g_autoptr(GHashTable) sites = g_hash_table_new(g_str_hash, g_str_equal);
	GArray *uses = g_array_new(false, false, sizeof(struct use));

	FOR_EACH(const struct launch, launch, process->run->launches) {
		const json_t *list = g_str_equal(launch->host, process->host) ? launch->uses : NULL;

		for (size_t index = 0; index < json_array_size(list); index++) {
			const json_t *stored = json_array_get(list, index);
			const json_t *place = json_object_get(stored, "place");
			struct use use = {
				.label = number_of(stored, "label"),
				.count = number_of(stored, "count"),
				.is_in_kernel = json_object_get(place, "image"),
				.is_in_mpi = json_is_true(json_object_get(stored, "in_mpi")),
				.is_after_write =
					json_is_true(json_object_get(stored, "after_write")),
			};

			if (number_of(stored, "pid") != process->pid || process->is_replaced ||
			    !find_kind(side_get_text(stored, "how"), &use.kind))
				continue;
			use.site = site_of(process, place, sites);
			g_array_append_val(uses, use);
		}
	}
	return uses;
}

bool process_lost_engine_uses(const struct process *process)
{
	if (!process->launch || !process->launch->engine_pids)
		return false;
	FOR_EACH(const struct launch, launch, process->run->launches) {
		const json_t *pids =
			g_str_equal(launch->host, process->host) ? launch->engine_pids : NULL;

		for (size_t index = 0; index < json_array_size(pids); index++)
			if (json_integer_value(json_array_get(pids, index)) == process->pid)
				return process->is_replaced;
	}
	return true;
}
