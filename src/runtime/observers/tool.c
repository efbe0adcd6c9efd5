#include "src/runtime/observers/tool.h"

#include <stdlib.h>

#include "src/runtime/base/libomp.h"
#include "src/runtime/device/devices.h"

static struct ompt_callbacks callbacks;
static union ompt_data *(*get_task_data)(void);
static union ompt_data *(*get_target_task_data)(void);

static atomic_bool is_running;
static atomic_bool is_known[MAX_DEVICES];
static atomic_bool has_exit_handler;
static _Atomic uint64_t last_id;
static THREAD_LOCAL bool is_in_callback;

#define CALL(callback, ...) \
	do { \
		is_in_callback = true; \
		callbacks.callback(__VA_ARGS__); \
		is_in_callback = false; \
	} while (0)

#define FIND(callback) \
	((found->callback = (typeof(found->callback))lookup("ompt_callback_" #callback)) != NULL)

bool tool_find_callbacks(struct ompt_callbacks *found, ompt_lookup *lookup)
{
	return FIND(device_initialize) + FIND(device_finalize) + FIND(device_load) + FIND(target) +
	       FIND(target_emi) + FIND(target_data_op) + FIND(target_data_op_emi) +
	       FIND(target_submit) + FIND(target_submit_emi);
}

static int on_tool_start(ompt_lookup *lookup, int host, union ompt_data *data)
{
	const bool found = tool_find_callbacks(&callbacks, lookup);

	(void)host;
	(void)data;
	get_task_data = (typeof(get_task_data))lookup("ompt_get_task_data");
	get_target_task_data = (typeof(get_task_data))lookup("ompt_get_target_task_data");
	store_release(&is_running, found && get_task_data && get_target_task_data);
	return 1;
}

/* libomp has run the tool's finaliser, and unloads it next. */
static void on_tool_end(union ompt_data *data)
{
	(void)data;
	store_release(&is_running, false);
}

static void finalize_devices(void)
{
	store_relaxed(&has_exit_handler, false);
	for (int32_t device = 0; device < MAX_DEVICES && tool_is_listening(); device++) {
		if (atomic_exchange(&is_known[device], false) && callbacks.device_finalize)
			CALL(device_finalize, device);
	}
}

/*
 * The tool ends in libomp's destructor, before process_end. The first handler is registered before
 * the program's own, and so runs after them; a destructor that offloads later gets another.
 */
static void finalize_devices_at_exit(void)
{
	if (!atomic_exchange(&has_exit_handler, true))
		atexit(finalize_devices);
}

bool tool_connect(void)
{
	static struct ompt_start_result result = {on_tool_start, on_tool_end, {0}};

	if (load_acquire(&is_running))
		return true;

	void (*connect)(struct ompt_start_result *) = libomp_symbol("ompt_libomp_connect");

	if (connect)
		connect(&result);
	if (tool_is_listening())
		finalize_devices_at_exit();
	return tool_is_listening();
}

bool tool_is_listening(void)
{
	return load_acquire(&is_running) && !is_in_callback;
}

/* A device offers no entry points for tracing. */
static void *find_nothing(const char *name)
{
	(void)name;
	return NULL;
}

void tool_tell_device(int32_t device)
{
	struct device *found = device_by_number(device);

	if (!found || load_relaxed(&is_known[device]) || atomic_exchange(&is_known[device], true))
		return;
	finalize_devices_at_exit();
	if (callbacks.device_initialize)
		CALL(device_initialize, device, found->info->architecture, found, find_nothing,
		     NULL);
}

void tool_tell_image(int32_t device, const struct image *image)
{
	tool_tell_device(device);
	if (callbacks.device_load)
		CALL(device_load, device, NULL, -1, (void *)UINTPTR_MAX, image->content.size,
		     image->content.bytes, (void *)UINTPTR_MAX, image->id);
}

static uint64_t new_id(void)
{
	return atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
}

static void find_tasks(struct tool_scope *scope)
{
	if (scope->target_task)
		return;
	/* This makes libomp adopt the thread; without that the second lookup would crash. */
	libomp_default_device();
	scope->task = get_task_data();
	scope->target_task = get_target_task_data();
}

void tool_tell_target(struct tool_scope *scope, enum ompt_endpoint endpoint)
{
	find_tasks(scope);
	if (callbacks.target_emi) {
		CALL(target_emi, scope->kind, endpoint, scope->device, scope->task,
		     scope->target_task, &scope->data, scope->caller);
		return;
	}
	if (endpoint == OMPT_BEGIN)
		scope->data.value = new_id();
	if (callbacks.target)
		CALL(target, scope->kind, endpoint, scope->device, scope->task, scope->data.value,
		     scope->caller);
}

void tool_tell_submit(struct tool_scope *scope, enum ompt_endpoint endpoint, unsigned teams)
{
	if (endpoint == OMPT_BEGIN)
		scope->operation = new_id();
	if (callbacks.target_submit_emi)
		CALL(target_submit_emi, endpoint, &scope->data, &scope->operation, teams);
	else if (callbacks.target_submit && endpoint == OMPT_BEGIN)
		CALL(target_submit, scope->data.value, scope->operation, teams);
}

void tool_tell_operation(struct tool_scope *scope, enum ompt_endpoint endpoint,
			 const struct tool_operation *operation)
{
	const struct tool_place from = operation->source, to = operation->destination;

	find_tasks(scope);
	if (endpoint == OMPT_BEGIN)
		scope->operation = new_id();
	if (callbacks.target_data_op_emi)
		CALL(target_data_op_emi, endpoint, scope->target_task, &scope->data,
		     &scope->operation, operation->kind, (void *)from.address, from.device,
		     (void *)to.address, to.device, operation->size, scope->caller);
	else if (callbacks.target_data_op && endpoint == OMPT_BEGIN)
		CALL(target_data_op, scope->data.value, scope->operation, operation->kind,
		     (void *)from.address, from.device, (void *)to.address, to.device,
		     operation->size, scope->caller);
}
