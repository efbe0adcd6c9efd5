/* Each device is opened once, by the first thread that needs it. */
#include "src/runtime/base/emit.h"
#include "src/runtime/base/failure_report.h"
#include "src/runtime/base/runtime_settings.h"
#include "src/runtime/base/thread.h"
#include "src/runtime/device/devices.h"
#include "src/runtime/device/requirements.h"

static void (*wrapper)(struct device *device);

void devices_set_wrapper(void (*wrap)(struct device *device))
{
	wrapper = wrap;
}

static void initialise(struct device *device)
{
	struct offtrace_settings requested = settings.device;
	struct offtrace_error error = {0};

	requested.device_number = (uint32_t)device->number;
	requested.device_count = (uint32_t)devices_count();
	EMIT(device_init_begin, .device = device->number);
	if (!device->plugin->open_device(device->index, &requested, &device->plugin_handle, &error))
		failure_abort(FAILURE(ERROR_driver, .call = error.call),
			      "cannot initialise device %d (%s): %s", device->number,
			      device->info->name, error.message);
	device->ops = device->plugin->ops;
	device->handle = device->plugin_handle;
	if (wrapper)
		wrapper(device);
	EMIT(device_init_end, .device = device->number);

	registry_lock();
	requires_apply_to(device);
	device->state = ONCE_DONE;
	registry_wake();
	registry_unlock();
}

static void wait_for(const struct device *device, uint32_t holder)
{
	EMIT(init_wait_begin, .device = device->number, .holder = holder);
	registry_lock();
	while (device->state != ONCE_DONE)
		registry_sleep();
	registry_unlock();
	EMIT(init_wait_end, .device = device->number);
}

void device_open(struct device *device)
{
	if (device->state == ONCE_DONE)
		return;

	const uint32_t self = thread_self()->tid;

	registry_lock();

	const bool is_first = device->state == ONCE_PENDING;

	if (is_first) {
		device->state = ONCE_RUNNING;
		device->holder = self;
	}

	const uint32_t holder = device->holder;

	registry_unlock();
	/* The holder itself comes back only from an OMPT tool's callback, with the device open. */
	if (is_first)
		initialise(device);
	else if (holder != self)
		wait_for(device, holder);
}

void devices_after_fork(void)
{
	struct device *device;

	for (int32_t number = 0; (device = device_by_number(number)); number++) {
		if (device->state == ONCE_RUNNING)
			device->state = ONCE_PENDING;
	}
}
