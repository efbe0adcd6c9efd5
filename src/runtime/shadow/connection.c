#include "src/runtime/shadow/connection.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/runtime/base/libomp.h"
#include "src/runtime/shadow/null_device.h"
#include "src/runtime/shadow/real_runtime.h"
#include "src/runtime/shadow/real_steps.h"

/* ompt_callbacks_t */
enum {
	ON_TARGET = 8,
	ON_DATA_OP = 9,
	ON_SUBMIT = 10,
	ON_DEVICE_INITIALIZE = 12,
	ON_TARGET_EMI = 33,
	ON_DATA_OP_EMI = 34,
	ON_SUBMIT_EMI = 35,
};

/* Set in the kind of an operation that is only queued. */
#define OMPT_ASYNC 0x10

static THREAD_LOCAL bool is_awaited;
static struct ompt_start_result *runtimes_side;

/* All NULL unless libomp has started a tool of the user's. */
static ompt_lookup *libomp_lookup;
static int (*get_users_callback)(int event, void *callback);
static struct ompt_callbacks users;
/* Far from the ids that the runtime gives its targets. */
static _Atomic uint64_t last_operation = UINT64_C(1) << 62;

void connection_await(bool is_starting)
{
	const char *tools = getenv("OMP_TOOL");

	if (tools && !strcasecmp(tools, "disabled"))
		real_runtime_silence = LIMIT_tools_disabled;
	else
		is_awaited = is_starting;
}

static dlopen_function *real_dlopen(void)
{
	static dlopen_function *_Atomic next;

	if (!next)
		next = dlsym(RTLD_NEXT, "dlopen");
	return next;
}

static void *open_this_library(const char *path, int flags)
{
	Dl_info self;

	(void)path;
	is_awaited = false;
	dladdr(&users, &self);
	return real_dlopen()(self.dli_fname, flags | RTLD_NOLOAD);
}

dlopen_function *choose_dlopen(const char *path)
{
	return is_awaited && path && !strcmp(path, "libomp.so") ? open_this_library : real_dlopen();
}

static void on_device_initialize(int device, const char *type, void *handle, ompt_lookup *lookup,
				 const char *documentation)
{
	null_devices_describe(device, type);
	if (users.device_initialize)
		users.device_initialize(device, type, handle, lookup, documentation);
}

static void on_target(enum ompt_target_kind kind, enum ompt_endpoint endpoint, int device,
		      union ompt_data *task, uint64_t target, const void *caller)
{
	users.target(kind, endpoint, device, task, target, real_steps_caller(caller));
}

static void on_target_emi(enum ompt_target_kind kind, enum ompt_endpoint endpoint, int device,
			  union ompt_data *task, union ompt_data *target_task,
			  union ompt_data *target, const void *caller)
{
	users.target_emi(kind, endpoint, device, task, target_task, target,
			 real_steps_caller(caller));
}

static void on_data_op(enum ompt_endpoint endpoint, union ompt_data *target_task,
		       union ompt_data *target, uint64_t *id, enum ompt_operation_kind kind,
		       void *source, int source_device, void *destination, int destination_device,
		       size_t size, const void *caller)
{
	const struct tool_operation operation = {kind & ~OMPT_ASYNC,
						 {(uintptr_t)source, source_device},
						 {(uintptr_t)destination, destination_device},
						 size};

	real_steps_take_operation(endpoint, &operation, caller);
	if (users.target_data_op_emi)
		users.target_data_op_emi(endpoint, target_task, target, id, kind, source,
					 source_device, destination, destination_device, size,
					 real_steps_caller(caller));
	else if (users.target_data_op && endpoint != OMPT_END)
		users.target_data_op(target ? target->value : 0, ++last_operation, kind, source,
				     source_device, destination, destination_device, size,
				     real_steps_caller(caller));
}

static void on_submit(enum ompt_endpoint endpoint, union ompt_data *target, uint64_t *id,
		      unsigned teams)
{
	real_steps_take_launch(endpoint);
	if (users.target_submit_emi)
		users.target_submit_emi(endpoint, target, id, teams);
	else if (users.target_submit && endpoint != OMPT_END)
		users.target_submit(target ? target->value : 0, ++last_operation, teams);
}

static void *callback_for(int event)
{
	void *callback = NULL;

	switch (event) {
	case ON_DEVICE_INITIALIZE:
		return on_device_initialize;
	case ON_DATA_OP_EMI:
		real_runtime_silence = LIMIT_none;
		return on_data_op;
	case ON_SUBMIT_EMI:
		return on_submit;
	case ON_TARGET:
		return users.target ? on_target : NULL;
	case ON_TARGET_EMI:
		return users.target_emi ? on_target_emi : NULL;
	case ON_DATA_OP:
	case ON_SUBMIT:
		return NULL;
	default:
		return get_users_callback && get_users_callback(event, (void *)&callback) ? callback
											  : NULL;
	}
}

static int get_callback(int event, void **callback)
{
	*callback = callback_for(event);
	return *callback != NULL;
}

static union ompt_data *get_spare_data(void)
{
	static THREAD_LOCAL union ompt_data spare;

	return &spare;
}

static void *look_up(const char *name)
{
	if (!strcmp(name, "ompt_get_callback"))
		return get_callback;
	if (libomp_lookup)
		return libomp_lookup(name);
	return strstr(name, "_task_data") ? get_spare_data : NULL;
}

static int on_users_start(ompt_lookup *lookup, int host, union ompt_data *data)
{
	(void)host;
	(void)data;
	libomp_lookup = lookup;
	get_users_callback = lookup("ompt_get_callback");
	tool_find_callbacks(&users, lookup);
	return 1;
}

/* The runtime makes no more callbacks after this. */
static void on_users_end(union ompt_data *data)
{
	real_runtime_silence = LIMIT_connection_lost;
	runtimes_side->finalize(data);
}

EXPORT void ompt_libomp_connect(struct ompt_start_result *result);

void ompt_libomp_connect(struct ompt_start_result *result)
{
	static struct ompt_start_result own_side = {on_users_start, on_users_end, {0}};

	runtimes_side = result;
	libomp_find();

	void (*connect)(struct ompt_start_result *) = libomp_symbol("ompt_libomp_connect");

	if (connect)
		connect(&own_side);
	result->initialize(look_up, 0, NULL);
}
