/* The executable or shared object that holds an address. Safe under any of the runtime's locks. */
#ifndef OFFTRACE_RUNTIME_BASE_LOADED_OBJECT_H
#define OFFTRACE_RUNTIME_BASE_LOADED_OBJECT_H

#include "src/binary/elf_file.h"
#include "src/runtime/base/base.h"

struct loaded_object {
	char *path;	   /* Absolute; "" if no object holds the address. */
	char *loader_name; /* As the loader has it: "" for the program. */
	uintptr_t bias;	   /* Added to the file's addresses. */
	uintptr_t begin;
	uintptr_t end;
	bool is_program;
	char build[BUILD_SIZE];
};

/* The caller owns the two strings. */
struct loaded_object loaded_object_at(const void *address);

/*
 * Without allocating. It has no path, no build unless there is a build id, and the loader's own
 * string as its name: NULL if no object holds the address.
 */
struct loaded_object loaded_object_peek(const void *address);

/* Whether it is the host device's copy of an image. */
bool loaded_object_is_image(const struct loaded_object *object);

/* Rises whenever the loader has removed an object. */
uint64_t loaded_objects_removed(void);

bool loaded_object_is_mapped(const struct loaded_object *object);

/* The kernel keeps the executable within reach whatever becomes of its name. */
static inline const char *loaded_object_file(const struct loaded_object *object)
{
	return object->is_program ? "/proc/self/exe" : object->path;
}

/* The path of a file in the runtime's own folder. The caller owns it. */
char *loaded_object_beside_runtime(const char *name);

/*
 * Opens a module in the runtime's own folder for good, and gives its symbol; NULL with the reason
 * in dlerror(). Unlike the rest it calls the loader. Threads may call it together.
 */
const void *loaded_object_open_module(const char *name, const char *symbol);

/* The path of the executable. The caller owns it. */
char *loaded_object_program(void);

#endif
