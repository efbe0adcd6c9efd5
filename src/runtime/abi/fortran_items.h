/* Flang's items: an array's descriptor and its data become one variable, with the user's name. */
#ifndef OFFTRACE_RUNTIME_ABI_FORTRAN_ITEMS_H
#define OFFTRACE_RUNTIME_ABI_FORTRAN_ITEMS_H

#include "src/runtime/mapping/construct.h"

/* Whether any library has an entry of flang's. Other programs are spared the rest. */
extern atomic_bool fortran_is_present __attribute__((visibility("hidden")));

void fortran_note_library(const struct library *library);

/* Changes only names and MAP_DESCRIPTOR, which decide nothing about counts or copies. */
void fortran_items_complete(struct construct *construct);

#endif
