#include "src/runtime/base/site.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "src/binary/source_location.h"
#include "src/binary/subscripts.h"
#include "src/runtime/base/emit.h"
#include "src/runtime/base/pointer_map.h"
#include "src/runtime/base/unwind.h"
#include "src/util/numbers.h"

#define MOST_FRAMES 32
#define MOST_STACKS 8192
#define MOST_STACKS_OF_A_PLACE 1024
#define MOST_LABELS 16384
#define LONGEST_LABEL 200

atomic_uint sites_generation;

static const struct site unknown = {.name = "", .file = "", .object = "", .build = "", .where = ""};

static const struct site unknown_in_fortran = {
	.name = "", .file = "", .object = "", .build = "", .where = "", .is_fortran = true};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* By the address of a compiler's string, or by a return address. */
static struct pointer_map by_address;
static struct pointer_map by_id;
static void *by_stack, *by_label;
static uint32_t site_count, stack_count, label_count;

void site_announce(const struct site *site)
{
	EMIT(site, .id = site->id, .name = site->name, .file = site->file,
	     .line = site->line ?: site->stated_line, .column = site->column,
	     .object = site->object, .offset = site->offset, .build = site->build,
	     .image = site->image);
	if (site->bare)
		EMIT(site_stack, .id = site->id, .bare = site->bare->id, .frames = site->frames);
	if (site->parameter_count)
		EMIT(site_parameter, .id = site->id, .position = site->parameter,
		     .count = site->parameter_count);
}

static const struct site *define(struct site fields)
{
	struct site *site = must_allocate(1, sizeof(*site));

	*site = fields;
	site->id = ++site_count;
	pointer_map_put(&by_id, site->id, site);
	site_announce(site);
	return site;
}

static const struct site *define_at_line(const struct source_location *location)
{
	const char *file = must_format("%.*s", (int)location->file.length, location->file.bytes);
	const char *name = must_format("%.*s", (int)location->name.length, location->name.bytes);

	return define((struct site){
		.name = name,
		.is_fortran = location->is_fortran,
		.has_stride = subscripts_end_with_stride(name),
		.file = file,
		.line = location->line,
		.column = location->column,
		.object = "",
		.build = "",
		.where = must_format("%s:%" PRIu32, basename(file), location->line),
	});
}

static const struct site *define_construct(const void *source)
{
	struct source_location location;

	if (!source_location_of_construct(&location, source) || !location.line)
		return &unknown;
	return define_at_line(&location);
}

static const struct site *define_variable(const void *compiler_name)
{
	struct source_location location;

	if (!source_location_of_variable(&location, compiler_name))
		return &unknown;
	if (!location.name.length)
		return location.is_fortran ? &unknown_in_fortran : &unknown;
	return define_at_line(&location);
}

static struct site code_fields(const struct loaded_object *object, uintptr_t offset,
			       uintptr_t image)
{
	return (struct site){
		.name = "",
		.file = "",
		.object = must_copy_string(object->path),
		.offset = offset,
		.build = must_copy_string(object->build),
		.image = image,
		.where = must_format("%s+0x%" PRIxPTR, basename(object->path), offset),
	};
}

static struct site caller_fields(const void *caller)
{
	const struct loaded_object object = loaded_object_at(caller);
	const struct site fields = code_fields(&object, (uintptr_t)caller - object.bias, 0);

	free(object.path);
	free(object.loader_name);
	return fields;
}

void site_define_parameter(const char *key, const void *caller, uint32_t position, uint32_t count)
{
	struct site fields = caller_fields(caller);

	fields.is_fortran = true;
	fields.parameter = position;
	fields.parameter_count = count;
	pthread_mutex_lock(&mutex);
	pointer_map_put(&by_address, (uintptr_t)key, (void *)define(fields));
	pthread_mutex_unlock(&mutex);
}

typedef const struct site *site_definer(const void *address);

static COLD const struct site *define_once(const void *address, site_definer *definer)
{
	pthread_mutex_lock(&mutex);

	const struct site *site = pointer_map_get(&by_address, (uintptr_t)address);

	if (!site) {
		site = definer(address);
		pointer_map_put(&by_address, (uintptr_t)address, (void *)site);
	}
	pthread_mutex_unlock(&mutex);
	return site;
}

static inline const struct site *intern(const void *address, site_definer *definer)
{
	if (!address)
		return &unknown;

	const struct site *site = pointer_map_get(&by_address, (uintptr_t)address);

	return likely(site) ? site : define_once(address, definer);
}

/* A kernel's name ends with _l and its line, and perhaps with _ and a count. */
static uint32_t stated_line(struct origin origin, const char *kernel)
{
	struct source_location location;
	const char *line = NULL;

	if (origin.source && source_location_of_construct(&location, origin.source) &&
	    location.line_without_file)
		return location.line_without_file;
	for (const char *at = kernel; at && (at = strstr(at, "_l")); at += 2)
		line = at + 2;
	return line ? (uint32_t)strtoul(line, NULL, 10) : 0;
}

static COLD const struct site *define_call(struct origin origin, const char *kernel)
{
	pthread_mutex_lock(&mutex);

	const struct site *site = pointer_map_get(&by_address, (uintptr_t)origin.caller);

	if (!site) {
		struct site fields = caller_fields(origin.caller);

		fields.stated_line = stated_line(origin, kernel);
		site = define(fields);
		pointer_map_put(&by_address, (uintptr_t)origin.caller, (void *)site);
	}
	pthread_mutex_unlock(&mutex);
	return site;
}

const struct site *site_of_launch(struct origin origin, const char *kernel)
{
	const struct site *site = intern(origin.source, define_construct);

	if (site->id || !origin.caller)
		return site;
	return pointer_map_get(&by_address, (uintptr_t)origin.caller)
		       ?: define_call(origin, kernel);
}

const struct site *site_of_origin(struct origin origin)
{
	return site_of_launch(origin, NULL);
}

const struct site *site_of_variable(const char *compiler_name)
{
	return intern(compiler_name, define_variable);
}

/* It is kept under an address in the holder, so that it is forgotten with that. */
const struct site *site_in_image(const void *code, const struct loaded_object *holder,
				 uintptr_t image)
{
	const struct loaded_object loaded = loaded_object_at(code);
	const uintptr_t offset = image + ((uintptr_t)code - loaded.bias);
	const bool is_image = loaded_object_is_image(&loaded);
	const struct site *site = &unknown;

	pthread_mutex_lock(&mutex);
	if (is_image && !(site = pointer_map_get(&by_address, holder->bias + offset))) {
		site = define(code_fields(holder, offset, image));
		pointer_map_put(&by_address, holder->bias + offset, (void *)site);
	}
	pthread_mutex_unlock(&mutex);
	free(loaded.path);
	free(loaded.loader_name);
	return site;
}

static bool is_still_at(const struct site *site, const void *code)
{
	const struct loaded_object object = loaded_object_at(code);
	const bool is_same =
		!strcmp(object.path, site->object) && (uintptr_t)code - object.bias == site->offset;

	free(object.path);
	free(object.loader_name);
	return is_same;
}

/* A caller may be in a library with no image, of whose closing the runtime hears nothing. */
static const struct site *site_of_frame(const void *code, uint64_t removed)
{
	struct site *site = pointer_map_get(&by_address, (uintptr_t)code);

	if (!site || (site->verified_at != removed && !is_still_at(site, code))) {
		site = (struct site *)define(caller_fields(code));
		pointer_map_put(&by_address, (uintptr_t)code, site);
	}
	site->verified_at = removed;
	return site;
}

static bool is_in_library(const void *code, const char *prefix)
{
	const char *path = loaded_object_peek(code).loader_name;

	return path && !strncmp(basename(path), prefix, strlen(prefix));
}

static bool repeats_a_caller(const struct frame *frames, size_t index)
{
	for (size_t i = 0; i < index; i++) {
		if (frames[i].code == frames[index].code)
			return true;
	}
	return false;
}

/* Beyond libomp is whoever happened to run a task, and the threads of one team would differ. */
static size_t list_frames(struct text *list, const struct frame *frames, size_t count)
{
	const uint64_t removed = loaded_objects_removed();
	size_t seen = 0;

	for (size_t listed = 0; seen < count && listed < MOST_FRAMES; seen++) {
		const void *code = frames[seen].code;

		if (is_in_library(code, "libomp.so") || is_in_library(code, "libiomp5.so"))
			return seen + 1;
		/* Reading the C library's debug information would slow the end of every run. */
		if (is_in_library(code, "libc.so") || is_in_library(code, "ld-linux") ||
		    repeats_a_caller(frames, seen))
			continue;
		text_add(list, "%" PRIu32 " ", site_of_frame(code, removed)->id);
		listed++;
	}
	return seen;
}

static int compare_stacks(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return COMPARE(a->bare->id, b->bare->id) ?: strcmp(a->frames, b->frames);
}

static const struct site *intern_stack(struct site *bare, const char *frames)
{
	struct site fields = *bare;

	fields.bare = bare;
	fields.frames = frames;

	const struct site *const *found = tfind(&fields, &by_stack, compare_stacks);

	if (found)
		return *found;
	if (stack_count == MOST_STACKS || bare->stack_count == MOST_STACKS_OF_A_PLACE)
		return bare;
	stack_count++;
	bare->stack_count++;
	fields.frames = must_copy_string(frames);

	const struct site *site = define(fields);

	tsearch(site, &by_stack, compare_stacks);
	return site;
}

const struct site *site_with_callers(const struct site *bare, const struct frame *frames,
				     size_t *count)
{
	struct text list = TEXT_ON_STACK(MOST_FRAMES * sizeof("4294967295 "));

	if (!bare->id)
		return bare;
	pthread_mutex_lock(&mutex);
	*count = list_frames(&list, frames, *count);

	const struct site *site =
		*list.bytes ? intern_stack((struct site *)bare, list.bytes) : bare;

	pthread_mutex_unlock(&mutex);
	return site;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct site *)left)->name, ((const struct site *)right)->name);
}

static const struct site *intern_label(const char *name)
{
	struct site fields = unknown;

	fields.name = name;

	const struct site *const *found = tfind(&fields, &by_label, compare_names);

	if (found || label_count == MOST_LABELS)
		return found ? *found : &unknown;
	label_count++;
	fields.name = must_copy_string(name);

	const struct site *site = define(fields);

	tsearch(site, &by_label, compare_names);
	return site;
}

const struct site *site_of_label(const char *text)
{
	char name[LONGEST_LABEL + 1] = "";

	memcpy(name, text, strnlen(text, LONGEST_LABEL));
	pthread_mutex_lock(&mutex);

	const struct site *site = intern_label(name);

	pthread_mutex_unlock(&mutex);
	return site;
}

const struct site *site_by_id(uint32_t id)
{
	const struct site *site = pointer_map_get(&by_id, id);

	return site ? site : &unknown;
}

void sites_forget_range(uintptr_t begin, uintptr_t end)
{
	pthread_mutex_lock(&mutex);
	pointer_map_clear_range(&by_address, begin, end);
	sites_generation++;
	pthread_mutex_unlock(&mutex);
}

void sites_dump(void)
{
	pthread_mutex_lock(&mutex);
	for (uint32_t id = 1; id <= site_count; id++)
		site_announce(site_by_id(id));
	pthread_mutex_unlock(&mutex);
}

void sites_at_fork(enum fork_stage stage)
{
	mutex_at_fork(&mutex, stage);
}
