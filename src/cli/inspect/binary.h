/* What a program or shared library would register with the runtime. */
#ifndef OFFTRACE_INSPECT_BINARY_H
#define OFFTRACE_INSPECT_BINARY_H

#include "src/binary/device_image.h"
#include "src/binary/units.h"
#include "src/cli/inspect/memory_image.h"

/* Every string and image in it lasts until binary_free. */
struct binary {
	char *path;
	struct memory_image memory;
	bool is_program;
	bool offloads;
	/* It comes from clang 14 to 18, so a unit that is not exact may state flags unseen. */
	bool states_by_calls;
	GArray *images;	 /* Of struct device_image. */
	GArray *entries; /* Of struct scanned_entry. */
	struct units *units;
};

struct binary *binary_open(const char *path, GError **error);
void binary_free(struct binary *binary);

/* Whether the unit's flags are known, be they none. */
bool binary_knows_flags(const struct binary *binary, const struct unit *unit);

#endif
