#include "src/runtime/base/site.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "src/binary/source_location.h"
#include "src/runtime/base/emit.h"
#include "src/runtime/base/pointer_map.h"

static const struct site unknown = {.name = "", .file = "", .object = "", .build = "", .where = ""};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* By the address of a compiler's string, or by a return address. */
static struct pointer_map by_address;
static struct pointer_map by_id;
static uint32_t site_count;

void site_announce(const struct site *site)
{
	EMIT(site, .id = site->id, .name = site->name, .file = site->file, .line = site->line,
	     .column = site->column, .object = site->object, .offset = site->offset,
	     .build = site->build, .image = site->image);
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

	return define((struct site){
		.name = must_format("%.*s", (int)location->name.length, location->name.bytes),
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

	if (!source_location_of_variable(&location, compiler_name) || !location.name.length)
		return &unknown;
	return define_at_line(&location);
}

static const struct site *define_code(const struct loaded_object *object, uintptr_t offset,
				      uintptr_t image)
{
	return define((struct site){
		.name = "",
		.file = "",
		.object = must_copy_string(object->path),
		.offset = offset,
		.build = must_copy_string(object->build),
		.image = image,
		.where = must_format("%s+0x%" PRIxPTR, basename(object->path), offset),
	});
}

static const struct site *define_caller(const void *caller)
{
	const struct loaded_object object = loaded_object_at(caller);
	const struct site *site = define_code(&object, (uintptr_t)caller - object.bias, 0);

	free(object.path);
	free(object.loader_name);
	return site;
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

const struct site *site_of_origin(struct origin origin)
{
	const struct site *site = intern(origin.source, define_construct);

	return site->id ? site : intern(origin.caller, define_caller);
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
	const bool is_image = loaded.loader_name && !strncmp(loaded.loader_name, "/proc/", 6);
	const struct site *site = &unknown;

	pthread_mutex_lock(&mutex);
	if (is_image && !(site = pointer_map_get(&by_address, holder->bias + offset))) {
		site = define_code(holder, offset, image);
		pointer_map_put(&by_address, holder->bias + offset, (void *)site);
	}
	pthread_mutex_unlock(&mutex);
	free(loaded.path);
	free(loaded.loader_name);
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
