/* What a library's generated code calls outside a construct: its registration, and its mappers. */
#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/registration.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/device/requirements.h"
#include "src/runtime/hooks/shadow_hooks.h"
#include "src/runtime/loader/loader.h"

const struct shadow_hooks *const shadow = NULL;

EXPORT void __tgt_register_lib(const struct descriptor *descriptor)
{
	registration_take(descriptor);
}

EXPORT void __tgt_unregister_lib(const struct descriptor *descriptor)
{
	library_unregister(descriptor);
}

EXPORT void __tgt_register_requires(int64_t flags)
{
	process_start();
	requires_note_call((uint32_t)flags, CALLER);
}

EXPORT void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size,
					int64_t type, const char *name)
{
	items_push_component(handle, base, begin, size, type, name);
}

EXPORT int64_t __tgt_mapper_num_components(void *handle)
{
	return items_count_components(handle);
}
