#include "src/runtime/base/loaded_object.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "tracepoints/engine_protocol.h"

struct search {
	uintptr_t address;
	bool copies_name; /* While the loader cannot free it. */
	size_t position;
	struct loaded_object found;
};

static struct loaded_object extent_of(const struct dl_phdr_info *info)
{
	struct loaded_object object = {.bias = info->dlpi_addr, .begin = UINTPTR_MAX};

	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		const uintptr_t begin = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD)
			continue;
		object.begin = MIN(object.begin, begin);
		object.end = MAX(object.end, begin + segment->p_memsz);
	}
	return object;
}

static int find_holder(struct dl_phdr_info *info, size_t size, void *context)
{
	struct search *search = context;
	const struct loaded_object object = extent_of(info);
	const bool is_first = search->position++ == 0;

	(void)size;
	if (search->address < object.begin || search->address >= object.end)
		return 0;
	search->found = object;
	search->found.is_program = is_first;
	search->found.loader_name =
		search->copies_name ? must_copy_string(info->dlpi_name) : (char *)info->dlpi_name;
	/* From memory, since the file may be another by now. */
	for (size_t i = 0; i < info->dlpi_phnum && !*search->found.build; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

		if (segment->p_type == PT_NOTE)
			build_from_notes(search->found.build,
					 (const void *)(info->dlpi_addr + segment->p_vaddr),
					 segment);
	}
	return 1;
}

static char *resolve(const char *path)
{
	char *resolved = realpath(path, NULL);

	return resolved ? resolved : must_copy_string(path);
}

char *loaded_object_program(void)
{
	static const char removed[] = " (deleted)";
	char path[PATH_MAX] = "";
	const ssize_t size = readlink("/proc/self/exe", path, sizeof(path) - 1);
	const ssize_t kept = size - (ssize_t)strlen(removed);

	/* As when it has been built again since it started. */
	if (kept > 0 && !strcmp(path + kept, removed))
		path[kept] = '\0';
	return must_copy_string(engine_original_path(path));
}

static char *path_of(const struct loaded_object *object)
{
	if (object->is_program)
		return loaded_object_program();
	if (object->loader_name[0] == '/')
		return must_copy_string(engine_original_path(object->loader_name));
	return resolve(object->loader_name);
}

struct loaded_object loaded_object_at(const void *address)
{
	struct search search = {.address = (uintptr_t)address, .copies_name = true};

	if (!dl_iterate_phdr(find_holder, &search))
		search.found.loader_name = must_copy_string("");
	search.found.path = path_of(&search.found);
	if (!*search.found.build)
		build_from_time(search.found.build, loaded_object_file(&search.found));
	return search.found;
}

struct loaded_object loaded_object_peek(const void *address)
{
	struct search search = {.address = (uintptr_t)address};

	dl_iterate_phdr(find_holder, &search);
	return search.found;
}

bool loaded_object_is_image(const struct loaded_object *object)
{
	return object->loader_name && !strncmp(object->loader_name, "/proc/", strlen("/proc/"));
}

static int read_removed(struct dl_phdr_info *info, size_t size, void *count)
{
	(void)size;
	*(uint64_t *)count = info->dlpi_subs;
	return 1;
}

uint64_t loaded_objects_removed(void)
{
	uint64_t count = 0;

	dl_iterate_phdr(read_removed, &count);
	return count;
}

static int is_same(struct dl_phdr_info *info, size_t size, void *context)
{
	const struct loaded_object *object = context;

	(void)size;
	return info->dlpi_addr == object->bias && !strcmp(info->dlpi_name, object->loader_name);
}

bool loaded_object_is_mapped(const struct loaded_object *object)
{
	return dl_iterate_phdr(is_same, (void *)object);
}

char *loaded_object_beside_runtime(const char *name)
{
	const struct loaded_object runtime = loaded_object_at((const void *)find_holder);
	/* The runtime may have been reached through a link in another folder. */
	char *file = resolve(runtime.path);
	char *path = must_format("%.*s%s", (int)(basename(file) - file), file, name);

	free(file);
	free(runtime.path);
	free(runtime.loader_name);
	return path;
}

const void *loaded_object_open_module(const char *name, const char *symbol)
{
	char *path = loaded_object_beside_runtime(name);
	void *module = dlopen(path, RTLD_NOW | RTLD_NODELETE);

	free(path);
	return module ? dlsym(module, symbol) : NULL;
}
