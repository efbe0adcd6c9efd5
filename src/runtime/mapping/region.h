/* A target region: its data in, its kernel, its data out. */
#ifndef OFFTRACE_RUNTIME_MAPPING_REGION_H
#define OFFTRACE_RUNTIME_MAPPING_REGION_H

#include "src/runtime/mapping/construct.h"

/* The item that patches a lambda's captured reference: base is the field, begin its value. */
#define MAP_CAPTURE (MAP_LITERAL | MAP_PTR_AND_OBJ | MAP_IMPLICIT)

/*
 * `launch` has the program's requests, has_environment, and room for one argument more than the
 * construct has items with MAP_PARAM.
 */
void region_run(struct construct *construct, struct offtrace_launch *launch);

/* Gives a lambda the device's address for what it captures by reference. */
void region_patch_capture(struct construct *construct, const struct item *capture);

#endif
