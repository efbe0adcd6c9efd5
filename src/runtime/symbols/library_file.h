/* The file that a library was loaded from. */
#ifndef OFFTRACE_SYMBOLS_LIBRARY_FILE_H
#define OFFTRACE_SYMBOLS_LIBRARY_FILE_H

#include "src/formats/elf_file.h"
#include "src/runtime/registry.h"

/* NULL if it has since been deleted or replaced. The caller ends it with elf_end. */
Elf *library_file_open(const struct library *library);

#endif
