/* The device part of OpenMP 5.1's tool interface, so that no build needs its header. */
#ifndef OFFTRACE_RUNTIME_OBSERVERS_OMPT_ABI_H
#define OFFTRACE_RUNTIME_OBSERVERS_OMPT_ABI_H

#include <stddef.h>
#include <stdint.h>

union ompt_data {
	uint64_t value;
	void *pointer;
};

enum ompt_endpoint {
	OMPT_BEGIN = 1,
	OMPT_END = 2,
};

enum ompt_target_kind {
	OMPT_NO_TARGET,
	OMPT_TARGET = 1,
	OMPT_ENTER_DATA = 2,
	OMPT_EXIT_DATA = 3,
	OMPT_UPDATE = 4,
};

enum ompt_operation_kind {
	OMPT_NO_OPERATION,
	OMPT_ALLOCATE = 1,
	OMPT_TO_DEVICE = 2,
	OMPT_FROM_DEVICE = 3,
	OMPT_DELETE = 4,
	OMPT_ASSOCIATE = 5,
	OMPT_DISASSOCIATE = 6,
};

typedef void *ompt_lookup(const char *name);

struct ompt_start_result {
	int (*initialize)(ompt_lookup *lookup, int host, union ompt_data *data);
	void (*finalize)(union ompt_data *data);
	union ompt_data data;
};

/* Each is NULL unless the tool registered ompt_callback_ and the field's name. */
struct ompt_callbacks {
	void (*device_initialize)(int device, const char *type, void *handle, ompt_lookup *lookup,
				  const char *documentation);
	void (*device_finalize)(int device);
	void (*device_load)(int device, const char *file, int64_t offset_in_file,
			    void *address_in_file, size_t size, const void *host_address,
			    void *device_address, uint64_t module);
	void (*target)(enum ompt_target_kind kind, enum ompt_endpoint endpoint, int device,
		       union ompt_data *task, uint64_t target, const void *caller);
	void (*target_emi)(enum ompt_target_kind kind, enum ompt_endpoint endpoint, int device,
			   union ompt_data *task, union ompt_data *target_task,
			   union ompt_data *target, const void *caller);
	void (*target_data_op)(uint64_t target, uint64_t operation, enum ompt_operation_kind kind,
			       void *source, int source_device, void *destination,
			       int destination_device, size_t size, const void *caller);
	void (*target_data_op_emi)(enum ompt_endpoint endpoint, union ompt_data *target_task,
				   union ompt_data *target, uint64_t *operation,
				   enum ompt_operation_kind kind, void *source, int source_device,
				   void *destination, int destination_device, size_t size,
				   const void *caller);
	void (*target_submit)(uint64_t target, uint64_t operation, unsigned teams);
	void (*target_submit_emi)(enum ompt_endpoint endpoint, union ompt_data *target,
				  uint64_t *operation, unsigned teams);
};

#endif
