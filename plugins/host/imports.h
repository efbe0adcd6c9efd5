/* A loaded image's references to variables that it does not define. */
#ifndef OFFTRACE_HOST_IMPORTS_H
#define OFFTRACE_HOST_IMPORTS_H

#include "plugins/offtrace-plugin.h"
#include "src/binary/elf_file.h"

/* Redirects each one that has a translation. False with errno if the kernel refuses that. */
bool imports_translate(Elf *elf, uintptr_t bias, offtrace_translator *translate, void *context);

#endif
