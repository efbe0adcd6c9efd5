#include "src/runtime/registry/plugins.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/hooks/shadow_hooks.h"

/* What a plugin of the first release has. */
#define SMALLEST_TABLE (offsetof(struct offtrace_plugin, after_fork) + sizeof(void (*)(void)))

static struct plugin *_Atomic first;

static void announce(const struct plugin *plugin)
{
	EMIT(plugin, .name = plugin->table.name, .path = plugin->path, .reason = plugin->refusal);
}

static void announce_hardware(const struct plugin *plugin, const struct hardware *hardware)
{
	EMIT(plugin_devices, .name = plugin->table.name, .count = hardware->count,
	     .reason = hardware->count ? "" : hardware->reason.message);
}

static bool is_complete(const struct offtrace_plugin *table)
{
	const struct offtrace_device_ops *ops = table->ops;

	return table->name && ops && ops->allocate && ops->release && ops->copy_to_device &&
	       ops->copy_from_device && ops->launch && table->count_devices &&
	       table->describe_device && table->rate_image && table->open_device &&
	       table->create_module && table->load_image && table->find_global &&
	       table->find_kernel && table->unload_image;
}

/* Returns why it is refused, or NULL. */
static const char *read_table(const char *path, struct offtrace_plugin *copy)
{
	void *library = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
	const struct offtrace_plugin *table = library ? dlsym(library, "offtrace_plugin") : NULL;
	struct offtrace_plugin read = {0};

	if (!table)
		return must_format("%s", dlerror());
	if (table->version != OFFTRACE_PLUGIN_VERSION || table->size < SMALLEST_TABLE)
		return must_format("it has interface version %u, and this runtime has %u",
				   table->version, OFFTRACE_PLUGIN_VERSION);
	memcpy(&read, table, table->size < sizeof(read) ? table->size : sizeof(read));
	if (!is_complete(&read))
		return must_copy_string("its table lacks a function that is not optional");
	*copy = read;
	return NULL;
}

/* False if another thread was first with this file. */
static bool append(struct plugin *plugin)
{
	struct plugin *_Atomic *link = &first;

	registry_lock();
	while (*link && strcmp((*link)->path, plugin->path) != 0)
		link = &(*link)->next;

	const bool is_new = !*link;

	if (is_new) {
		announce(plugin);
		*link = plugin;
	}
	registry_unlock();
	return is_new;
}

static void load_file(const char *folder, const char *name)
{
	struct plugin *plugin = must_allocate(1, sizeof(*plugin));

	plugin->path = must_format("%s/%s", folder, name);
	plugin->refusal = read_table(plugin->path, &plugin->table);
	if (append(plugin))
		return;
	free((void *)plugin->path);
	free((void *)plugin->refusal);
	free(plugin);
}

static int is_module(const struct dirent *file)
{
	return !fnmatch("*.so", file->d_name, FNM_PERIOD);
}

static void load_folder(const char *folder)
{
	struct dirent **files;
	const int count = scandir(folder, &files, is_module, versionsort);

	if (count < 0) {
		failure_report(
			FAILURE(ERROR_bad_setting),
			"cannot read the plugin folder %s: %m; check OFFTRACE_PLUGIN_PATH and the installation",
			folder);
		return;
	}
	for (int i = 0; i < count; i++) {
		load_file(folder, files[i]->d_name);
		free(files[i]);
	}
	free(files);
}

void plugins_load(void)
{
	const char *setting = secure_getenv("OFFTRACE_PLUGIN_PATH");
	char *folders = must_copy_string(setting ? setting : "");
	char *own = loaded_object_beside_runtime("plugins");
	char *rest;

	for (char *folder = strtok_r(folders, ":", &rest); folder;
	     folder = strtok_r(NULL, ":", &rest))
		load_folder(folder);
	load_folder(own);
	free(folders);
	free(own);
}

struct plugin *plugins_next_for(const struct plugin *plugin, uint16_t machine)
{
	struct plugin *next = plugin ? plugin->next : first;

	while (next && (next->refusal || next->table.elf_machine != machine))
		next = next->next;
	return next;
}

static struct hardware *describe_hardware(const struct offtrace_plugin *table)
{
	struct offtrace_error reason = {0};
	const uint32_t offered = table->count_devices(&reason);
	const uint32_t count = offered < MAX_DEVICES ? offered : MAX_DEVICES;
	struct hardware *hardware =
		must_allocate(1, sizeof(*hardware) + count * sizeof(hardware->units[0]));

	hardware->count = count;
	hardware->reason = reason;
	for (uint32_t index = 0; index < count; index++) {
		struct hardware_unit *unit = &hardware->units[index];

		unit->is_described = table->describe_device(index, &unit->info, &unit->failure);
		if (!unit->is_described)
			unit->info = (struct offtrace_device_info){0};
	}
	return hardware;
}

void plugin_probe(struct plugin *plugin)
{
	if (plugin->hardware)
		return;

	struct hardware *hardware = describe_hardware(&plugin->table);

	registry_lock();
	if (plugin->hardware) {
		free(hardware);
	} else {
		announce_hardware(plugin, hardware);
		plugin->hardware = hardware;
	}
	registry_unlock();
}

void plugins_dump(void)
{
	for (const struct plugin *plugin = first; plugin; plugin = plugin->next) {
		announce(plugin);
		if (plugin->hardware)
			announce_hardware(plugin, plugin->hardware);
	}
}

void plugins_after_fork(void)
{
	for (const struct plugin *plugin = first; plugin; plugin = plugin->next) {
		if (plugin->table.after_fork)
			plugin->table.after_fork();
	}
}

const char *image_refusal(const struct image *image)
{
	if (shadow)
		return NULL;
	if (image->content.defect || plugins_next_for(NULL, image->content.machine))
		return image->content.defect;
	return image->content.without_plugin;
}
