/* What the runtime takes from the program's libomp, which it does not link. */
#ifndef OFFTRACE_RUNTIME_BASE_LIBOMP_H
#define OFFTRACE_RUNTIME_BASE_LIBOMP_H

#include "src/runtime/base/base.h"

enum offload_policy {
	OFFLOAD_DISABLED,
	OFFLOAD_DEFAULT,
	OFFLOAD_MANDATORY,
};

struct libomp_dependence {
	uintptr_t address;
	size_t length;
	uint8_t flags;
};

struct libomp_dependences {
	struct libomp_dependence *list;
	int32_t count;
};

/* Finds libomp and makes it initialise itself. Calls the loader, unless it has succeeded before. */
void libomp_find(void);

/* NULL if libomp lacks it or is not loaded. Calls the loader. */
void *libomp_symbol(const char *name);

enum offload_policy libomp_offload_policy(void);
int libomp_default_device(void);

/* Whether the calling thread shares its parallel or teams region with others. */
bool libomp_is_in_team(void);

void libomp_wait_for(struct libomp_dependences dependences);

/* Runs `work` in a deferred task after the dependences; without libomp, at once. */
void libomp_defer(void (*work)(void *argument), void *argument,
		  struct libomp_dependences dependences);

#endif
