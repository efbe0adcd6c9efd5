/* The executables and shared objects that have registered, with their images and entries. */
#ifndef OFFTRACE_RUNTIME_REGISTRY_REGISTRY_H
#define OFFTRACE_RUNTIME_REGISTRY_REGISTRY_H

#include "src/binary/device_image.h"
#include "src/runtime/base/loaded_object.h"
#include "src/runtime/base/lock.h"
#include "tracepoints/events.h"

#define MAX_DEVICES 64

struct module;

struct entry {
	uint32_t id;
	enum entry_kind kind;
	struct library *library;
	char *name;
	uint32_t occurrence; /* How many earlier globals of the library have this name. */
	uint32_t requires_flags;
	uintptr_t host;
	uint64_t size;
	uint64_t referent; /* For a compiler-made reference to a global, the global's address. */
	/* Of one that the runtime has made for a static or hidden variable: */
	const struct image *image;
	uint32_t symbol;
	struct entry *next;
};

struct image {
	uint32_t id;
	struct library *library;
	struct device_image content; /* Its bytes last until the library is gone. */
	uintptr_t place;	     /* Of the bytes in the library, less its load bias. */
	void *copy;		     /* Holds them, for a library that can be closed. */
	struct image_scan *scan;     /* NULL until someone listens. Under the registry's lock. */
};

enum library_state {
	LIBRARY_LIVE,
	LIBRARY_UNREGISTERED, /* Exit or dlclose has begun; destructors may still offload. */
	LIBRARY_GONE,
};

/* Libraries and their entries are never freed, so a pointer to one is always safe. */
struct library {
	uint32_t id;
	const void *descriptor;
	struct loaded_object object;
	struct image *images;
	size_t image_count;
	struct entry *entries; /* In the order of the host's table. */
	size_t entry_count;
	/* What its compiler expects, as far as the registration shows. */
	bool has_wrapped_images;
	bool keeps_unmapped_device_ptr;

	_Atomic enum library_state state;
	/* The rest changes under the registry's lock. */
	bool is_matched; /* Its images have been offered to the devices. */
	struct entry *added_entries;
	struct units *units; /* NULL until they are asked for. */
	uint32_t module_count;
	struct module *_Atomic modules[MAX_DEVICES];
	struct library *next;
};

/* Rises with each change that a device has to catch up with. */
extern atomic_uint registry_epoch __attribute__((visibility("hidden")));

void registry_lock(void);
void registry_unlock(void);

/* With the lock held: sleeps without it until the next registry_wake. */
void registry_sleep(void);
void registry_wake(void);

/* With the lock held: the first of the libraries that are not gone, in order of registration. */
struct library *registry_libraries(void);

/* With the lock held: takes over a described library, and numbers it, its images and entries. */
void registry_add(struct library *library);

/* With the lock held: takes over and numbers an entry that its library's table lacks. */
void registry_add_entry(struct entry *entry);

/* With the lock held: marks and returns the live library of this descriptor, or NULL. */
struct library *registry_unregister(const void *descriptor);

/* With the lock held: takes a library that has left memory off the list. */
void registry_remove(struct library *library);

/* These take no lock. A kernel of a library that is gone is still found, until its address is. */
const struct entry *registry_find_kernel(const void *region_id);
const struct entry *registry_entry_by_id(uint32_t id);
const struct image *registry_image_by_id(uint32_t id);

/* NULL if no library holds this address. */
const struct library *registry_library_at(const void *address);

void registry_at_fork(enum fork_stage stage);

#endif
