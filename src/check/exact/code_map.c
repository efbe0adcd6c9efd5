#include "src/check/exact/code_map.h"

#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <valgrind/valgrind.h>

#include "src/check/memory/layer.h"
#include "tracepoints/engine_protocol.h"

static _Atomic unsigned long long announced_loads;
static struct range_set images; /* Those announced, under the layers' lock. */

static struct range announce(const void *code, uint32_t kernel, int32_t device)
{
	const struct code_home home = runtime.find_code(code, kernel, device);

	/* In Valgrind's formats, %pS escapes a string for XML. */
	VALGRIND_PRINTF(ENGINE_CODE "%" PRIxPTR " %" PRIxPTR " %" PRIxPTR " %" PRIxPTR " %s %pS\n",
			home.begin, home.end, home.bias, home.image, *home.build ? home.build : "-",
			(void *)home.path);
	free(home.path);
	return (struct range){home.begin, home.end};
}

static int announce_object(struct dl_phdr_info *object, size_t size, void *is_first)
{
	(void)size;
	if (*(bool *)is_first) {
		if (object->dlpi_adds == announced_loads)
			return 1;
		announced_loads = object->dlpi_adds;
	}
	*(bool *)is_first = false;
	for (const ElfW(Phdr) *part = object->dlpi_phdr;
	     part < object->dlpi_phdr + object->dlpi_phnum; part++)
		if (part->p_type == PT_LOAD && part->p_flags & PF_X &&
		    strncmp(object->dlpi_name, "/proc/", strlen("/proc/")) != 0)
			announce((const void *)(object->dlpi_addr + part->p_vaddr), 0, 0);
	return 0;
}

void code_map_update(void)
{
	dl_iterate_phdr(announce_object, &(bool){true});
}

void code_map_add_image(const void *code, uint32_t kernel, int32_t device)
{
	code_map_update();
	layers_lock();

	const bool is_known = range_set_find(&images, range_at((uintptr_t)code, 1));

	layers_unlock();
	if (is_known)
		return;

	struct range *image = must_allocate(1, sizeof(*image));

	*image = announce(code, kernel, device);
	layers_lock();
	if (!range_set_add(&images, image))
		free(image);
	layers_unlock();
}

void code_map_forget_images(void)
{
	for (struct range *image; (image = range_set_find(&images, range_at(0, UINTPTR_MAX)));
	     free(image))
		range_set_remove(&images, image);
	announced_loads = 0;
}
