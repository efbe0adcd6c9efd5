#include "src/runtime/symbols/library_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Enough for the headers, which give every segment's size, and for the build id behind them. */
#define IDENTITY_SIZE 1024

/* Another thread may be unmapping the library, and then this fails where a load would fault. */
static bool read_own_memory(uintptr_t address, void *bytes, size_t size)
{
	const int descriptor = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);

	if (descriptor < 0)
		return false;

	const bool is_read = pread(descriptor, bytes, size, (off_t)address) == (ssize_t)size;

	close(descriptor);
	return is_read;
}

static Elf *open_if_loaded(const char *path, const struct loaded_object *object)
{
	Elf *elf = elf_file_from_path(path);
	char loaded[IDENTITY_SIZE];
	size_t size = 0;
	const char *file = elf_rawfile(elf, &size);

	if (file && size >= sizeof(loaded) &&
	    read_own_memory(object->begin, loaded, sizeof(loaded)) &&
	    !memcmp(file, loaded, sizeof(loaded)))
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *library_file_open(const struct library *library)
{
	const struct loaded_object *object = &library->object;
	Elf *elf = open_if_loaded(object->path, object);

	/* The kernel keeps the executable within reach whatever becomes of its name. */
	return elf || !object->is_program ? elf : open_if_loaded("/proc/self/exe", object);
}
