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
	const char *name;
	const char *file;
	const char *object;
	uintptr_t offset;
	const char *build;
	uintptr_t image;
	const char *where; /* "solver.c:21", or "app+0x11d9" */
};

/* Where the program called from. */
struct origin {
	const char *source; /* The compiler's location string, or NULL. */
	const void *caller; /* The return address. */
};

/* These three never return NULL, and take no lock for a site that is known. */
const struct site *site_of_origin(struct origin origin);
const struct site *site_of_variable(const char *compiler_name);
const struct site *site_by_id(uint32_t id);

/* For a return address in a host-device image, which lies at `image` in the binary `holder`. */
const struct site *site_in_image(const void *code, const struct loaded_object *holder,
				 uintptr_t image);

/* The strings and code in this range are gone, and the addresses may be used again. */
void sites_forget_range(uintptr_t begin, uintptr_t end);

/* Emits the definition of one site, or of all. */
void site_announce(const struct site *site);
void sites_dump(void);
void sites_at_fork(enum fork_stage stage);

#endif
