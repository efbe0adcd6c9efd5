/* Where trapping an access could change a correct program, and so is not done. */
#ifndef OFFTRACE_CHECK_HAZARDS_H
#define OFFTRACE_CHECK_HAZARDS_H

#include "src/check/base/runtime_calls.h"

#define NO_HAZARD ((enum blind_spot) - 1)

/* For each image of the host device, before its first kernel. It calls the loader. */
void hazards_read_image(struct offtrace_image image);

/* From now on, host code may know the address of any block. */
void hazards_expose_all(void);

/* These three are under the layers' lock. Each gives the reason not to, or NO_HAZARD. */
enum blind_spot hazard_of_watchpoints(void);
/* `is_exposed`: host code knows the pages' address. */
enum blind_spot hazard_of_closing_pages(bool is_exposed);
/* The same between constructs, when no kernel can make a system call. */
enum blind_spot hazard_of_sealing(void);

#endif
