/* The sections of `target update` that have gaps, which each compiler gets wrong in its own way. */
#ifndef OFFTRACE_RUNTIME_ABI_STRIDED_ITEMS_H
#define OFFTRACE_RUNTIME_ABI_STRIDED_ITEMS_H

#include "src/runtime/mapping/construct.h"

/*
 * For an item with MAP_STRIDED, or whose text has a stride. It repairs what the text allows, and
 * reports the rest. With MAP_STRIDED afterwards, the item owns its struct stride.
 */
COLD void strided_item_complete(struct construct *construct, struct item *item);

/* Flang describes any section as one range. Reports one whose text shows that it has gaps. */
void strided_item_check_fortran(struct construct *construct, const struct item *item);

#endif
