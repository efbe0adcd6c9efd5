/* The interop directive and the routines that read its objects. */
#include <stdlib.h>

#include "src/runtime/abi/abi.h"
#include "src/runtime/base/libomp.h"

#define TYPE_TARGETSYNC 2

/* omp_interop_property_t, which counts down from -1. */
enum property {
	RUNTIME_ID = -1,
	RUNTIME_NAME = -2,
	VENDOR_ID = -3,
	VENDOR_NAME = -4,
	DEVICE_NUMBER = -5,
	PLATFORM = -6,
	DEVICE = -7,
	DEVICE_CONTEXT = -8,
	TARGETSYNC = -9,
};

/* omp_interop_rc_t. The three of a wrong type double as the types themselves. */
enum result {
	NO_VALUE = 1,
	SUCCESS = 0,
	EMPTY = -1,
	OUT_OF_RANGE = -2,
	TYPE_INT = -3,
	TYPE_POINTER = -4,
	TYPE_STRING = -5,
	OTHER = -6,
};

static const struct {
	const char *name;
	enum result type;
	const char *type_name;
} properties[] = {
	[-RUNTIME_ID] = {"fr_id", TYPE_INT, "omp_intptr_t"},
	[-RUNTIME_NAME] = {"fr_name", TYPE_STRING, "const char *"},
	[-VENDOR_ID] = {"vendor", TYPE_INT, "int"},
	[-VENDOR_NAME] = {"vendor_name", TYPE_STRING, "const char *"},
	[-DEVICE_NUMBER] = {"device_num", TYPE_INT, "int"},
	[-PLATFORM] = {"platform", TYPE_POINTER, "void *"},
	[-DEVICE] = {"device", TYPE_POINTER, "void *"},
	[-DEVICE_CONTEXT] = {"device_context", TYPE_POINTER, "void *"},
	[-TARGETSYNC] = {"targetsync", TYPE_POINTER, "void *"},
};

/* The queue is the plugin's own, so that no layer's wrapper reaches the program. */
struct interop {
	struct device *device;
	struct offtrace_queue *queue;
	struct offtrace_interop handles;
};

static struct interop *interop_new(struct construct *construct, bool wants_queue)
{
	struct device *device = construct->device;
	const struct offtrace_device_ops *ops = device->plugin->ops;
	struct interop *interop = must_allocate(1, sizeof(*interop));
	struct offtrace_error error = {0};

	interop->device = device;
	if (wants_queue && ops->acquire_queue &&
	    !ops->acquire_queue(device->plugin_handle, false, &interop->queue, &error)) {
		interop->queue = NULL;
		construct_fail(construct, "get a queue", &error);
	}
	device->plugin->describe_interop(device->plugin_handle, interop->queue, &interop->handles);
	return interop;
}

/* A device without a foreign runtime gives omp_interop_none. Clang 14 passes `type` in 64 bits. */
EXPORT void __tgt_interop_init(const struct location *location, int32_t thread,
			       struct interop **object, int32_t type, int32_t device,
			       int32_t dependence_count, struct libomp_dependence *dependences)
{
	struct construct construct = {.kind = CONSTRUCT_interop, .origin = ORIGIN(location)};

	(void)thread;
	libomp_wait_for((struct libomp_dependences){dependences, dependence_count});
	*object = NULL;
	if (construct_begin(&construct, device) && construct.device->plugin->describe_interop)
		*object = interop_new(&construct, type == TYPE_TARGETSYNC);
	construct_end(&construct);
}

enum action {
	ACTION_USE,
	ACTION_DESTROY, /* Only a release, so it is no error that the driver has shut down. */
};

/* Waits for the dependences, then for what the program has put in the object's stream. */
static void synchronise(const struct interop *interop, enum action action, struct origin origin,
			struct libomp_dependences dependences)
{
	struct construct construct = {.kind = CONSTRUCT_interop, .origin = origin};
	struct offtrace_error error = {0};
	const struct offtrace_timing *timings;
	size_t count;

	libomp_wait_for(dependences);
	if (!interop)
		return;
	if (construct_begin(&construct, interop->device->number) && interop->queue &&
	    !interop->device->plugin->ops->wait(interop->device->plugin_handle, interop->queue,
						&timings, &count, &error) &&
	    !(error.shut_down && action == ACTION_DESTROY))
		construct_fail(&construct, "wait for the interop object's stream", &error);
	construct_end(&construct);
}

#define USE_PARAMETERS \
	const struct location *location, int32_t thread, struct interop **object, int32_t device, \
		int32_t dependence_count, struct libomp_dependence *dependences

EXPORT void __tgt_interop_use(USE_PARAMETERS)
{
	(void)thread;
	(void)device;
	synchronise(*object, ACTION_USE, ORIGIN(location),
		    (struct libomp_dependences){dependences, dependence_count});
}

EXPORT void __tgt_interop_destroy(USE_PARAMETERS)
{
	struct interop *interop = *object;

	(void)thread;
	(void)device;
	synchronise(interop, ACTION_DESTROY, ORIGIN(location),
		    (struct libomp_dependences){dependences, dependence_count});
	if (interop && interop->queue)
		interop->device->plugin->ops->release_queue(interop->device->plugin_handle,
							    interop->queue);
	free(interop);
	*object = NULL;
}

static bool is_property(int property)
{
	return property < 0 && property >= TARGETSYNC;
}

static intptr_t value_of(const struct interop *interop, enum property property)
{
	const struct offtrace_interop *handles = &interop->handles;
	const intptr_t values[] = {
		[-RUNTIME_ID] = handles->runtime_id,
		[-RUNTIME_NAME] = (intptr_t)handles->runtime_name,
		[-VENDOR_ID] = handles->vendor_id,
		[-VENDOR_NAME] = (intptr_t)handles->vendor_name,
		[-DEVICE_NUMBER] = interop->device->number,
		[-DEVICE] = (intptr_t)handles->device,
		[-DEVICE_CONTEXT] = (intptr_t)handles->context,
		[-TARGETSYNC] = (intptr_t)handles->stream,
	};

	return values[-property];
}

static enum result check(const struct interop *interop, int property, enum result type)
{
	if (!interop)
		return EMPTY;
	if (!is_property(property))
		return OUT_OF_RANGE;
	if (properties[-property].type != type)
		return properties[-property].type;
	if (property == PLATFORM || (property == TARGETSYNC && !interop->queue))
		return NO_VALUE;
	return SUCCESS;
}

static intptr_t get(const struct interop *interop, int property, enum result type, int *result)
{
	const enum result outcome = check(interop, property, type);

	if (result)
		*result = outcome;
	return outcome == SUCCESS ? value_of(interop, property) : 0;
}

/*
 * Programs bind these to libomp's version, and libomp forwards them to the next library in the
 * search order, which misses one that is preloaded. So each is exported under that version too.
 */
#define EXPORT_VERSION(type, name, parameters, suffix, version) \
	EXPORT type name##suffix parameters __attribute__((alias(#name "_body"))); \
	__asm__(".symver " #name #suffix ", " #name version ", remove");
#define ROUTINE_OF_BOTH(type, name, parameters) \
	static type name##_body parameters; \
	EXPORT_VERSION(type, name, parameters, _own, "@@VERS1.0") \
	EXPORT_VERSION(type, name, parameters, _for_libomp, "@VERSION") \
	static type name##_body parameters

/* clang-format off */
ROUTINE_OF_BOTH(intptr_t, omp_get_interop_int,
		(const struct interop *interop, int property, int *result))
{
	return get(interop, property, TYPE_INT, result);
}

ROUTINE_OF_BOTH(void *, omp_get_interop_ptr,
		(const struct interop *interop, int property, int *result))
{
	return (void *)get(interop, property, TYPE_POINTER, result);
}

ROUTINE_OF_BOTH(const char *, omp_get_interop_str,
		(const struct interop *interop, int property, int *result))
{
	return (const char *)get(interop, property, TYPE_STRING, result);
}

ROUTINE_OF_BOTH(const char *, omp_get_interop_name, (const struct interop *interop, int property))
{
	(void)interop;
	return is_property(property) ? properties[-property].name : NULL;
}

ROUTINE_OF_BOTH(const char *, omp_get_interop_type_desc,
		(const struct interop *interop, int property))
{
	(void)interop;
	return is_property(property) ? properties[-property].type_name : NULL;
}

/* There are none beyond the standard's. */
ROUTINE_OF_BOTH(int, omp_get_num_interop_properties, (const struct interop *interop))
{
	(void)interop;
	return 0;
}

ROUTINE_OF_BOTH(const char *, omp_get_interop_rc_desc, (const struct interop *interop, int result))
{
	static const char *const descriptions[] = {
		"the property has no value", "success", "the object is omp_interop_none",
		"the property is out of range", "the property is an integer",
		"the property is a pointer", "the property is a string", "another error",
	};

	(void)interop;
	return result <= NO_VALUE && result >= OTHER ? descriptions[NO_VALUE - result] : NULL;
}
/* clang-format on */

/* The name that libomp looks for. */
EXPORT const char *omp_get_interop_rec_desc(const struct interop *interop, int result)
	__attribute__((alias("omp_get_interop_rc_desc_body")));
