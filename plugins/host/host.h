/* The host plugin: four devices in this process, each with its own memory and globals. */
#ifndef OFFTRACE_HOST_H
#define OFFTRACE_HOST_H

#include "plugins/offtrace-plugin.h"
#include "src/flang/run_teams.h"

struct offtrace_kernel {
	void (*code)(void);
	bool is_from_flang;
	run_teams_function *run_teams; /* NULL unless it is flang's, and its image has that. */
	struct offtrace_kernel *next;  /* In its module. */
};

/* Fills in the message and returns false. */
__attribute__((cold, format(printf, 2, 3))) bool host_fail(struct offtrace_error *error,
							   const char *format, ...);

bool host_allocate(struct offtrace_device *device, enum offtrace_memory_kind kind, size_t size,
		   void **block, struct offtrace_error *error);
bool host_release(struct offtrace_device *device, enum offtrace_memory_kind kind, void *block,
		  struct offtrace_error *error);

bool host_launch(struct offtrace_device *device, struct offtrace_queue *queue,
		 struct offtrace_launch *launch, struct offtrace_error *error);

bool host_create_module(struct offtrace_device *device, const struct offtrace_image *image,
			struct offtrace_module **module, struct offtrace_error *error);
bool host_load_image(struct offtrace_module *module, struct offtrace_error *error);
bool host_find_global(struct offtrace_module *module, const struct offtrace_symbol *symbol,
		      void **address, size_t *size, struct offtrace_error *error);
bool host_find_kernel(struct offtrace_module *module, const struct offtrace_symbol *symbol,
		      struct offtrace_kernel **kernel, struct offtrace_error *error);
bool host_link_image(struct offtrace_module *module, offtrace_translator *translate, void *context,
		     struct offtrace_error *error);
bool host_unload_image(struct offtrace_module *module, struct offtrace_error *error);

#endif
