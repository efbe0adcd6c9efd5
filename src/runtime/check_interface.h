/*
 * All that passes between the runtime and the module of --check-data. They are installed together,
 * so this is no released interface. lock.h and clock.h are here for their types and inline code.
 */
#ifndef OFFTRACE_RUNTIME_CHECK_INTERFACE_H
#define OFFTRACE_RUNTIME_CHECK_INTERFACE_H

#include "plugins/offtrace-plugin.h"
#include "src/binary/elf_file.h"
#include "src/runtime/base/lock.h"
#include "src/util/clock.h"
#include "tracepoints/events.h"

/* Where code is loaded, and the fields of a site event for it. The caller frees `path`. */
struct code_home {
	uintptr_t begin, end, bias, image;
	char *path;
	char build[BUILD_SIZE];
};

/* A kernel of the host device, and its loaded image. All zeros if it is not known. */
struct kernel_code {
	uintptr_t entry, begin, end, bias;
	struct offtrace_image image;
	bool takes_slots; /* Its one parameter is an array of pointers to the arguments. */
};

/* The first four are emit, must_allocate, must_resize and lock_acquire_contended. */
struct check_runtime {
	void (*emit)(struct event *event);
	void *(*allocate)(size_t count, size_t size);
	void *(*resize)(void *block, size_t count, size_t size);
	void (*acquire_contended)(struct lock *lock);
	bool (*has_unified_memory)(void);
	bool (*is_in_team)(void); /* libomp_is_in_team */
	/* The extent of the executable or shared object that holds the address. */
	void (*find_object)(const void *address, uintptr_t *begin, uintptr_t *end);
	/* An item of the calling thread's construct. False after the last. */
	bool (*read_item)(size_t index, uint32_t *type, uintptr_t *base);
	/* These three give ids of sites, and may take the sites' mutex. */
	uint32_t (*variable_of_item)(size_t index);
	uint32_t (*site_of_caller)(const void *caller);
	uint32_t (*site_in_kernel)(const void *code, uint32_t kernel, int32_t device);
	struct offtrace_image (*image)(uint32_t id);
	/* Moves a descriptor out of the program's way and returns it; or closes it and returns -1.
	 */
	int (*hide_descriptor)(int fd);
	void (*close_hidden)(int fd);
	/* With a `kernel`, the code is in its image on that host device. */
	struct code_home (*find_code)(const void *code, uint32_t kernel, int32_t device);
	struct kernel_code (*find_kernel_code)(uint32_t kernel, int32_t device,
					       const struct offtrace_launch *launch);
	void (*forget_labels)(uintptr_t begin, uintptr_t end); /* array_labels_forget */
};

/* The module exports this as offtrace_check. Its locks are the innermost. */
struct check_module {
	/* Once, before the rest. It does not call the loader. */
	void (*start)(const struct check_runtime *runtime);
	void (*observe)(const struct event *event);
	/* For a newly opened device: replaces its handle, and gives the new operations. */
	const struct offtrace_device_ops *(*wrap_device)(int32_t number,
							 const struct offtrace_plugin *plugin,
							 struct offtrace_device **handle);
	void (*at_fork)(enum fork_stage stage);
	/* Describes the freed block, or the ended mapping's, that it still holds at this address.
	 */
	bool (*find_freed)(uintptr_t address, struct event_bad_address *fault);
	/* omp_get_mapped_ptr has given the program this address. */
	void (*expose)(int32_t device, uintptr_t address);
	bool (*follow_block)(uintptr_t address); /* data_checks_follow_block */
};

#endif
