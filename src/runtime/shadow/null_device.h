/* The shadow's devices, one for each real one. They have every image and symbol, and do nothing. */
#ifndef OFFTRACE_RUNTIME_SHADOW_NULL_DEVICE_H
#define OFFTRACE_RUNTIME_SHADOW_NULL_DEVICE_H

#include "src/runtime/device/devices.h"

/* The real runtime has initialised this device, and names its `type`. */
void null_devices_describe(int number, const char *type);
bool null_device_is_described(int32_t number);

/* Adds those that the real runtime has by now, unless there is one of this number. */
void null_devices_reach(int64_t number);

#endif
