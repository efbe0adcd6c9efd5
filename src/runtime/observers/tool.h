/* The OMPT tool that libomp has started: calls it in the form that it chose, plain or _emi. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_TOOL_H
#define OFFTRACE_RUNTIME_OBSERVERS_TOOL_H

#include <stdbool.h>

#include "src/runtime/observers/ompt_abi.h"

struct image;

/* A construct or a routine. The tool may keep its own values in `data` and `operation`. */
struct tool_scope {
	enum ompt_target_kind kind;
	int32_t device;
	const void *caller;
	union ompt_data *task;
	union ompt_data *target_task;
	union ompt_data data;
	uint64_t operation;
};

struct tool_place {
	uintptr_t address;
	int32_t device;
};

struct tool_operation {
	enum ompt_operation_kind kind;
	struct tool_place source;
	struct tool_place destination;
	size_t size;
};

/* Asks libomp's `lookup` for the tool's callbacks. Returns whether it has any. */
bool tool_find_callbacks(struct ompt_callbacks *found, ompt_lookup *lookup);

/* Whether there is a tool with a callback for devices. Calls the loader. */
bool tool_connect(void);

/* False once the tool has ended, and on a thread that is in one of its callbacks. */
bool tool_is_listening(void);

/* Tells of the device unless the tool knows it. Its end follows at exit. */
void tool_tell_device(int32_t device);

void tool_tell_image(int32_t device, const struct image *image);
void tool_tell_target(struct tool_scope *scope, enum ompt_endpoint endpoint);
void tool_tell_submit(struct tool_scope *scope, enum ompt_endpoint endpoint, unsigned teams);
void tool_tell_operation(struct tool_scope *scope, enum ompt_endpoint endpoint,
			 const struct tool_operation *operation);

#endif
