/* Events of what happens once for each device and image. tracepoints/events.h has the notation. */
#ifndef OFFTRACE_EVENTS_INIT_H
#define OFFTRACE_EVENTS_INIT_H

/* clang-format off */
#define ENUMS_INIT(ENUM)

#define EVENTS_INIT(EVENT) \
	EVENT(device_init_begin, LIFECYCLE, "initialising device {device}") \
	EVENT(device_init_end, LIFECYCLE, "device {device} is initialised") \
	EVENT(globals_pending, LIFECYCLE, "the globals of image {image} are pending on device {device}") \
	EVENT(globals_init_begin, LIFECYCLE, "initialising image {image} on device {device}") \
	EVENT(globals_init_end, LIFECYCLE, "image {image} is initialised on device {device}") \
	EVENT(init_wait_begin, LIFECYCLE, "waiting for thread {holder} to initialise[ image {image} on] device {device}") \
	EVENT(init_wait_end, LIFECYCLE, "done waiting for[ image {image} on] device {device}") \
	EVENT(global_bound, LIFECYCLE, "{entry} is at {device_address} on device {device}[, mapping {mapping}]") \
	EVENT(global_missing, LIFECYCLE, "{entry} is missing from image {image} on device {device}: {reason}") \
	EVENT(constructors_begin, LIFECYCLE, "running the constructors of image {image} on device {device}") \
	EVENT(constructors_end, LIFECYCLE, "the constructors of image {image} have run on device {device}") \
	EVENT(destructors_begin, LIFECYCLE, "running the destructors of image {image} on device {device}") \
	EVENT(destructors_end, LIFECYCLE, "the destructors of image {image} have run on device {device}") \
	EVENT(image_unload, LIFECYCLE, "image {image} is unloaded from device {device}")

#define FIELDS_device_init_begin(F, E) F(I32, device)
#define FIELDS_device_init_end(F, E) F(I32, device)

#define DEVICE_IMAGE_FIELDS(F) F(I32, device) F(U32, image)

/*
 * Each thread that finds an image not ready says so, then either initialises it or waits. On the
 * host device, a waiter that gets through the dynamic loader first ends its wait and finishes the
 * work, so the two `end` events can come from another thread than the `begin` events.
 */
#define FIELDS_globals_pending(F, E) DEVICE_IMAGE_FIELDS(F)
#define FIELDS_globals_init_begin(F, E) DEVICE_IMAGE_FIELDS(F)
#define FIELDS_globals_init_end(F, E) DEVICE_IMAGE_FIELDS(F)

/* `image` is 0 in a wait for the device itself. */
#define FIELDS_init_wait_begin(F, E) DEVICE_IMAGE_FIELDS(F) F(U32, holder)
#define FIELDS_init_wait_end(F, E) DEVICE_IMAGE_FIELDS(F)

/* A global became a permanent mapping. Kernels that are found make no event. */
#define FIELDS_global_bound(F, E) \
	DEVICE_IMAGE_FIELDS(F) F(ENTRY, entry) F(U64, mapping) F(HEX, host) F(BYTES, size) \
	F(HEX, device_address)

/* The host's table names a global or a kernel that the image lacks. */
#define FIELDS_global_missing(F, E) DEVICE_IMAGE_FIELDS(F) F(ENTRY, entry) F(STRING, reason)

/*
 * The host device's loader runs clang 18's and later constructors as it opens the image, so there
 * this pair encloses the loading too.
 */
#define FIELDS_constructors_begin(F, E) DEVICE_IMAGE_FIELDS(F)
#define FIELDS_constructors_end(F, E) DEVICE_IMAGE_FIELDS(F)
#define FIELDS_destructors_begin(F, E) DEVICE_IMAGE_FIELDS(F)
#define FIELDS_destructors_end(F, E) DEVICE_IMAGE_FIELDS(F)

/* The mappings of the image's globals end here. */
#define FIELDS_image_unload(F, E) DEVICE_IMAGE_FIELDS(F)
/* clang-format on */

#endif
