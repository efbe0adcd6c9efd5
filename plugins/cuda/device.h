/* A GPU and its primary context, which the program's CUDA libraries share. */
#ifndef OFFTRACE_CUDA_DEVICE_H
#define OFFTRACE_CUDA_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include "driver.h"
#include "geometry.h"

#define MAX_GPUS 64

struct offtrace_device {
	CUdevice handle;
	CUcontext context;
	unsigned long long context_id;
	uint32_t index;
	struct offtrace_settings settings;
	struct device_limits limits;
	uint64_t resident_warps;
	bool reads_pageable_memory;
	_Atomic uint64_t tried_peers; /* A bit for each index. */

	/* Guards the list and the kernels' shared memory limits. It is the innermost lock. */
	pthread_mutex_t lock;
	struct offtrace_queue *idle_queues;
};

uint32_t device_count(struct offtrace_error *error);
bool device_describe(uint32_t index, struct offtrace_device_info *info,
		     struct offtrace_error *error);
/* The GPU must have been described. */
uint32_t device_rate_image(uint32_t index, const struct offtrace_image *image,
			   struct offtrace_error *error);
/* The device is never freed. */
bool device_open(uint32_t index, const struct offtrace_settings *settings,
		 struct offtrace_device **opened, struct offtrace_error *error);

/*
 * Makes the device's context current. The plugin never relies on an earlier operation's having
 * done so: the program may have changed it since, and asking would be a driver call too.
 */
bool device_enter(const struct offtrace_device *device, struct offtrace_error *error);

/* Waits for every stream of the context, those of the program's CUDA libraries included. */
bool device_synchronise(struct offtrace_device *device, struct offtrace_error *error);

/* Whether the program has reset the device, as many do with cudaDeviceReset before they exit. */
bool device_was_reset(const struct offtrace_device *device);

#endif
