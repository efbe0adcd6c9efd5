/* A linked file as the loader would lay it out at address 0, without running any of it. */
#ifndef OFFTRACE_INSPECT_MEMORY_IMAGE_H
#define OFFTRACE_INSPECT_MEMORY_IMAGE_H

#include <glib.h>
#include <stdint.h>

#include "src/binary/elf_file.h"

struct memory_image {
	Elf *elf;
	GMappedFile *file; /* A private copy, with the relocations applied. */
};

/* Fails for what is not an executable or shared object of x86-64. Close it either way. */
gboolean memory_image_open(struct memory_image *memory, const char *path, GError **error);
void memory_image_close(struct memory_image *memory);

/* Each of these gives NULL where the file does not hold the whole of it. */
const void *memory_image_bytes(const struct memory_image *memory, uint64_t address, uint64_t size);
const char *memory_image_string(const struct memory_image *memory, uint64_t address);

#endif
