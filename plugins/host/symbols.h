/* The symbols of a loaded image, found without dlsym, which would take the loader's lock. */
#ifndef OFFTRACE_HOST_SYMBOLS_H
#define OFFTRACE_HOST_SYMBOLS_H

#include "plugins/offtrace-plugin.h"
#include "src/binary/elf_file.h"

struct symbol {
	const char *name; /* Borrowed from the ELF file or the loaded image. */
	size_t order;	  /* 0 for an exported symbol; from 1 in the image's own entry table. */
	uintptr_t address;
	size_t size;
};

/* Free `list` with free(). */
struct symbols {
	struct symbol *list;
	size_t count;
};

/* For the image that is loaded with this bias. False if memory runs out. */
bool symbols_read(struct symbols *symbols, Elf *elf, uintptr_t bias);

/* NULL if it is absent. */
const struct symbol *symbols_find(const struct symbols *symbols,
				  const struct offtrace_symbol *wanted);

#endif
