#include "src/check/preload/interpose.h"

#include <dlfcn.h>
#include <link.h>

const struct preload_listener *_Atomic listener;

static void *find_in(const struct link_map *object, const char *name)
{
	void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
	void *function = handle ? dlsym(handle, name) : NULL;

	return function == dlsym(RTLD_DEFAULT, name) ? NULL : function;
}

void *find_next(void *_Atomic *found, const char *name)
{
	void *function = dlsym(RTLD_NEXT, name);

	for (const struct link_map *object = _r_debug.r_map; object && !function;
	     object = object->l_next)
		function = find_in(object, name);
	*found = function;
	return function;
}
