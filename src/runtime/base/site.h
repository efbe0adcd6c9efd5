/* Places and variables of the program, each parsed once and numbered. Sites are never freed. */
#ifndef OFFTRACE_RUNTIME_BASE_SITE_H
#define OFFTRACE_RUNTIME_BASE_SITE_H

#include "src/runtime/base/loaded_object.h"
#include "src/runtime/base/lock.h"

/* No string is NULL. The fields are those of the site event. */
struct site {
	uint32_t id; /* 0 for the one site that stands for "unknown". */
	uint32_t line;
	uint32_t column;
	uint32_t stated_line; /* Of a call: the event's `line`, where the compiler names no file. */
	const char *name;
	const char *file;
	const char *object;
	uintptr_t offset;
	const char *build;
	uintptr_t image;
	const char *where; /* "solver.c:21", or "app+0x11d9" */
	bool is_fortran;   /* Of a variable. Flang's unnamed ones share a second site of id 0. */
	bool has_stride;   /* Its last subscript is a section with a stride. */
	uint32_t parameter, parameter_count; /* As in the site_parameter event; or both 0. */

	/* Of a place with callers. Its other fields are those of `bare`. */
	const struct site *bare; /* NULL in any other site. */
	const char *frames;	 /* As in the site_stack event. */

	atomic_uint
		queue_count; /* Of a bare place: about how many of its constructs had a queue. */

	/* These change under the sites' mutex. */
	uint32_t stack_count; /* How many sites have this one as their `bare`. */
	uint64_t verified_at; /* Of a frame: loaded_objects_removed() when its object was found. */
};

static inline const struct site *site_bare(const struct site *site)
{
	return site->bare ? site->bare : site;
}

/* Where the program called from. */
struct origin {
	const char *source; /* The compiler's location string, or NULL. */
	const void *caller; /* The return address. */
};

/* These never return NULL, and take no lock for a site that is known. `kernel` may be NULL. */
const struct site *site_of_launch(struct origin origin, const char *kernel);
const struct site *site_of_origin(struct origin origin);
const struct site *site_of_variable(const char *compiler_name);
const struct site *site_by_id(uint32_t id);

/* Makes `key`, an address that lasts, the compiler's name of a parameter of the caller's kernel. */
void site_define_parameter(const char *key, const void *caller, uint32_t position, uint32_t count);

/* For a return address in a host-device image, which lies at `image` in the binary `holder`. */
const struct site *site_in_image(const void *code, const struct loaded_object *holder,
				 uintptr_t image);

struct frame;

/*
 * One site for each distinct stack; past a limit, `bare` itself. It lowers `count` to the frames
 * that it has looked at.
 */
const struct site *site_with_callers(const struct site *bare, const struct frame *frames,
				     size_t *count);

/* One site for each distinct text, which is cut to a limit. Past a limit, the unknown site. */
const struct site *site_of_label(const char *text);

/* The strings and code in this range are gone, and the addresses may be used again. */
void sites_forget_range(uintptr_t begin, uintptr_t end);

/* Rises with each such range. */
extern atomic_uint sites_generation __attribute__((visibility("hidden")));

/* Emits the definition of one site, or of all. */
void site_announce(const struct site *site);
void sites_dump(void);
void sites_at_fork(enum fork_stage stage);

#endif
