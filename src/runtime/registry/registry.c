#include "src/runtime/registry/registry.h"

#include <pthread.h>

#include "src/runtime/base/emit.h"
#include "src/runtime/base/pointer_map.h"

atomic_uint registry_epoch = 1;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct library *libraries;
static struct pointer_map kernels;
static struct pointer_map entries_by_id;
static struct pointer_map images_by_id;
static uint32_t library_count;
static uint32_t image_count;
static uint32_t entry_count;
/* Two libraries that inline the same region share its id, since the loader merges weak symbols. */
static bool has_shared_kernels;

void registry_lock(void)
{
	pthread_mutex_lock(&mutex);
}

void registry_unlock(void)
{
	pthread_mutex_unlock(&mutex);
}

void registry_sleep(void)
{
	pthread_cond_wait(&changed, &mutex);
}

void registry_wake(void)
{
	pthread_cond_broadcast(&changed);
}

struct library *registry_libraries(void)
{
	return libraries;
}

static void number(struct library *library)
{
	library->id = ++library_count;
	for (size_t i = 0; i < library->image_count; i++) {
		library->images[i].id = ++image_count;
		pointer_map_put(&images_by_id, image_count, &library->images[i]);
	}
	for (size_t i = 0; i < library->entry_count; i++) {
		library->entries[i].id = ++entry_count;
		pointer_map_put(&entries_by_id, entry_count, &library->entries[i]);
	}
}

static void index_kernels(const struct library *library)
{
	for (size_t i = 0; i < library->entry_count; i++) {
		struct entry *entry = &library->entries[i];

		if (entry->kind != ENTRY_kernel)
			continue;

		const struct entry *earlier = pointer_map_get(&kernels, entry->host);

		if (earlier && earlier->library->state != LIBRARY_GONE)
			has_shared_kernels |= earlier->library != library;
		else
			pointer_map_put(&kernels, entry->host, entry);
	}
}

static struct library **link_to(const struct library *library)
{
	struct library **link = &libraries;

	while (*link != library)
		link = &(*link)->next;
	return link;
}

void registry_add(struct library *library)
{
	number(library);
	index_kernels(library);
	*link_to(NULL) = library;
	registry_epoch++;
}

void registry_add_entry(struct entry *entry)
{
	entry->id = ++entry_count;
	pointer_map_put(&entries_by_id, entry_count, entry);
	entry->next = entry->library->added_entries;
	entry->library->added_entries = entry;
}

struct library *registry_unregister(const void *descriptor)
{
	struct library *library = libraries;

	while (library && (library->descriptor != descriptor || library->state != LIBRARY_LIVE))
		library = library->next;
	if (!library)
		return NULL;
	EMIT(library_unregister, .library = library->id);
	library->state = LIBRARY_UNREGISTERED;
	registry_epoch++;
	return library;
}

void registry_remove(struct library *library)
{
	EMIT(library_gone, .library = library->id);
	library->state = LIBRARY_GONE;
	*link_to(library) = library->next;
	for (const struct library *other = libraries; has_shared_kernels && other;
	     other = other->next)
		index_kernels(other);
}

const struct entry *registry_find_kernel(const void *region_id)
{
	return pointer_map_get(&kernels, (uintptr_t)region_id);
}

const struct entry *registry_entry_by_id(uint32_t id)
{
	return pointer_map_get(&entries_by_id, id);
}

const struct image *registry_image_by_id(uint32_t id)
{
	return pointer_map_get(&images_by_id, id);
}

const struct library *registry_library_at(const void *address)
{
	registry_lock();

	const struct library *library = libraries;

	while (library && ((uintptr_t)address < library->object.begin ||
			   (uintptr_t)address >= library->object.end))
		library = library->next;
	registry_unlock();
	return library;
}

void registry_at_fork(enum fork_stage stage)
{
	if (stage == FORK_CHILD)
		pthread_cond_init(&changed, NULL);
	mutex_at_fork(&mutex, stage);
}
