/* Takes in the events that define sites, libraries, images, entries and devices. */
#include "analysis/model/internal.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "src/util/fortran.h"

const char *run_intern(const struct run *run, const char *string)
{
	return g_string_chunk_insert_const(run->model->strings, string);
}

/* Above those of the events and of the engine's uses. */
#define FIRST_OWN_SITE UINT32_C(0xc0000000)

static const char *intern(const struct process *process, const char *string)
{
	return run_intern(process->run, string);
}

static const char *intern_and_free(const struct process *process, char *string)
{
	const char *interned = intern(process, string);

	g_free(string);
	return interned;
}

const char *path_last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *process_demangle(const struct process *process, const char *symbol)
{
	char *name = cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);

	return name ? intern_and_free(process, name)
		    : intern(process, fortran_name(symbol) ?: symbol);
}

const char *variable_name(const struct site *variable)
{
	return *variable->name ? variable->name : UNNAMED;
}

const char *data_name(const struct entry *entry, const struct site *variable)
{
	return entry->is_defined ? entry->name : variable_name(variable);
}

static const char *look_up(void *process, enum field_kind kind, uint32_t id)
{
	if (kind == FIELD_ENTRY) {
		const struct entry *entry = process_entry(process, id);

		return entry->is_defined ? entry->name : NULL;
	}

	const struct site *site = process_site(process, id);

	if (kind == FIELD_VARIABLE)
		return *site->name ? site->name : NULL;
	return *site->file || site->is_defined ? site->place : NULL;
}

struct event_names process_names(struct process *process)
{
	return (struct event_names){look_up, process};
}

static void *keep(struct id_map *map, GPtrArray *list, uint64_t id, const void *blank, size_t size)
{
	void *object = g_memdup2(blank, size);

	id_map_set(map, id, object);
	if (id)
		g_ptr_array_add(list, object);
	return object;
}

struct site *process_site(struct process *process, uint32_t id)
{
	struct site *site = id_map_get(&process->sites_by_id, id);

	if (site)
		return site->same_as ?: site;
	site = g_malloc0(process->run->model->sizes.site);
	*site = (struct site){process,	    id,		  .name = "",  .file = "",
			      .object = "", .place = "?", .bare = site};
	id_map_set(&process->sites_by_id, id, site);
	return site;
}

struct site *process_new_site(struct process *process, const struct site *original)
{
	struct site *site = process_site(process, FIRST_OWN_SITE + process->own_site_count++);
	const uint32_t id = site->id;

	if (original)
		*site = *original;
	site->id = id;
	return site;
}

struct library *process_library(struct process *process, uint32_t id)
{
	return id_map_get(&process->libraries_by_id, id)
		       ?: keep(&process->libraries_by_id, process->libraries, id,
			       &(struct library){id, .path = "", .name = "?"},
			       sizeof(struct library));
}

struct image *process_image(struct process *process, uint32_t id)
{
	return id_map_get(&process->images_by_id, id)
		       ?: keep(&process->images_by_id, process->images, id,
			       &(struct image){id, .library = process_library(process, 0),
					       .architecture = "", .reason = ""},
			       sizeof(struct image));
}

struct entry *process_entry(struct process *process, uint32_t id)
{
	return id_map_get(&process->entries_by_id, id)
		       ?: keep(&process->entries_by_id, process->entries, id,
			       &(struct entry){id, .library = process_library(process, 0),
					       .symbol = "", .name = "?", .function = ""},
			       sizeof(struct entry));
}

struct device *process_device(struct process *process, int32_t number)
{
	/* So that number -1, like id 0 elsewhere, is the unknown one that no list holds. */
	const uint32_t id = (uint32_t)number + 1;

	return id_map_get(&process->devices_by_id, id)
		       ?: keep(&process->devices_by_id, process->devices, id,
			       &(struct device){number, .name = ""}, sizeof(struct device));
}

void names_init(struct process *process)
{
	process->libraries = g_ptr_array_new();
	process->images = g_ptr_array_new();
	process->entries = g_ptr_array_new();
	process->devices = g_ptr_array_new();
	process->unknown_site = process_site(process, 0);
	process->unknown_entry = process_entry(process, 0);
	process->unknown_image = process_image(process, 0);
	process->unknown_device = process_device(process, -1);
}

void names_clear(struct process *process)
{
	g_ptr_array_unref(process->libraries);
	g_ptr_array_unref(process->images);
	g_ptr_array_unref(process->entries);
	g_ptr_array_unref(process->devices);
	id_map_clear(&process->sites_by_id, g_free);
	id_map_clear(&process->libraries_by_id, g_free);
	id_map_clear(&process->images_by_id, g_free);
	id_map_clear(&process->entries_by_id, g_free);
	id_map_clear(&process->devices_by_id, g_free);
}

static void site_set_place(struct site *site)
{
	if (*site->file && site->line)
		site->place = intern_and_free(
			site->process,
			g_strdup_printf("%s:%" PRIu32, path_last_part(site->file), site->line));
	else if (*site->object)
		site->place = intern_and_free(
			site->process, g_strdup_printf("%s+0x%" PRIx64,
						       path_last_part(site->object), site->offset));
}

static void site_resolve_address(struct site *site, const struct event_site *event)
{
	const struct model *model = site->process->run->model;
	const struct code_place *place = side_info_place(model->info, event);

	if (!place)
		return;
	if (place->was_rebuilt)
		report_add_caveat(
			model->report,
			"%s was rebuilt or removed during the run, so its calls are named by offset, not by line.",
			site->object);
	site->code = place;
	site->file = place->own.file;
	site->line = place->own.line;
	site->column = place->own.column;
	if (!*site->name)
		site->name = process_demangle(site->process, place->own.function);
}

void site_define(struct site *site, const struct event_site *event)
{
	const struct process *process = site->process;

	if (site->is_defined || !site->id)
		return;
	site->is_defined = true;
	site->name = process_demangle(process, event->name);
	site->file = intern(process, event->file);
	site->line = *event->object ? 0 : event->line;
	site->column = event->column;
	site->object = intern(process, event->object);
	site->offset = event->offset;
	if (*site->object)
		site_resolve_address(site, event);
	site_set_place(site);
}

/* Until its definition comes, a site makes do with what an event repeats for people. */
void site_borrow_place(struct site *site, const char *where)
{
	const char *colon = strrchr(where, ':');

	if (!site->id || *site->file || !colon)
		return;
	site->file = intern_and_free(site->process, g_strndup(where, (size_t)(colon - where)));
	site->line = (uint32_t)strtoul(colon + 1, NULL, 10);
	site_set_place(site);
}

void site_borrow_name(struct site *site, const char *name)
{
	if (site->id && !*site->name)
		site->name = intern(site->process, name);
}

static void define_library(const struct step *step, const struct event_library_register *event)
{
	struct library *library = process_library(step->process, event->library);

	if (!step->in_dump)
		library->registered = step->time;
	library->is_program = event->is_program;
	library->path = intern(step->process, event->path);
	library->name = *library->path ? path_last_part(library->path) : "?";
	library->begin = event->begin;
	library->end = event->end;
}

static void define_image(struct process *process, const struct event_image *event)
{
	struct image *image = process_image(process, event->image);

	image->is_defined = true;
	image->library = process_library(process, event->library);
	image->format = event->format;
	image->architecture = intern(process, event->architecture);
	image->reason = intern(process, event->reason);
}

static void name_kernel(const struct process *process, struct entry *entry)
{
	static GRegex *pattern;
	g_autoptr(GMatchInfo) match = NULL;

	if (!pattern)
		pattern = g_regex_new(KERNEL_SYMBOL_PATTERN, G_REGEX_RAW, 0, NULL);
	if (!g_regex_match(pattern, entry->symbol, 0, &match))
		return;

	g_autofree char *function = g_match_info_fetch(match, 1);
	g_autofree char *line = g_match_info_fetch(match, 2);

	entry->function = process_demangle(process, function);
	entry->line = (uint32_t)strtoul(line, NULL, 10);
	entry->name = intern_and_free(process, g_strconcat(entry->function, ":", line, NULL));
}

static void define_entry(struct process *process, const struct event_entry *event)
{
	struct entry *entry = process_entry(process, event->entry);

	if (entry->is_defined || !event->entry)
		return;
	entry->is_defined = true;
	entry->library = process_library(process, event->library);
	entry->kind = event->kind;
	entry->symbol = intern(process, event->name);
	entry->name = process_demangle(process, event->name);
	entry->host = event->host;
	entry->size = event->size;
	name_kernel(process, entry);
}

static void define_device(struct process *process, const struct event_device *event)
{
	struct device *device = process_device(process, event->device);

	device->is_asynchronous = event->asynchronous;
	device->name = intern(process, event->name);
	device->provides = event->provides;
}

/* The site has been taken for the launch itself so far. */
static void name_parameter(struct process *process, const struct event_site_parameter *event)
{
	struct site *site = process_site(process, event->id);
	const GPtrArray *names = site->code ? site->code->parameters : NULL;

	site->name = names && names->len == event->count && event->position < names->len
			     ? intern(process, names->pdata[event->position])
			     : "";
}

static void note_first_time(uint64_t *time, const struct step *step)
{
	if (!*time)
		*time = step->time;
}

void names_take_event(const struct step *step)
{
	const union any_event *event = (const union any_event *)step->event;
	struct process *process = step->process;

	switch (event->header.type) {
	case EVENT_site:
		site_define(process_site(process, event->site.id), &event->site);
		break;
	case EVENT_site_stack:
		stacks_define(process, &event->site_stack);
		break;
	case EVENT_site_parameter:
		name_parameter(process, &event->site_parameter);
		break;
	case EVENT_library_register:
		define_library(step, &event->library_register);
		break;
	case EVENT_library_unregister:
		note_first_time(
			&process_library(process, event->library_unregister.library)->unregistered,
			step);
		break;
	case EVENT_library_gone:
		note_first_time(&process_library(process, event->library_gone.library)->gone, step);
		break;
	case EVENT_image:
		define_image(process, &event->image);
		break;
	case EVENT_entry:
		define_entry(process, &event->entry);
		break;
	case EVENT_device:
		define_device(process, &event->device);
		break;
	default:
		break;
	}
}
