/*
 * The interface of an offtrace device plugin: a shared object that exports `offtrace_plugin`.
 *
 * Any function may be called from any thread, at any time from the program's first constructor to
 * its last destructor. One that returns bool and takes an error returns false after filling it in.
 * Structs only ever grow at the end.
 */
#ifndef OFFTRACE_PLUGIN_H
#define OFFTRACE_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OFFTRACE_PLUGIN_VERSION 1

/* Each plugin defines these four for itself. */
struct offtrace_device;
struct offtrace_module; /* An image on one device. */
struct offtrace_kernel;
struct offtrace_queue; /* Copies and launches that run in order. */

struct offtrace_error {
	const char *call;   /* The driver call that failed, as a static string, or NULL. */
	bool out_of_memory; /* The runtime empties its cache and tries once more. */
	/*
	 * The process is exiting and the driver has gone first. That is fatal unless the call only
	 * cleans up, so the message should say how to avoid it.
	 */
	bool shut_down;
	char message[256];
};

/* An ELF file of the plugin's machine. It is 8-aligned, and stays until the module is unloaded. */
struct offtrace_image {
	const void *bytes;
	size_t size;
};

/* The bits of OpenMP's requires directive. */
#define OFFTRACE_REQUIRES_REVERSE_OFFLOAD 0x2U
#define OFFTRACE_REQUIRES_UNIFIED_ADDRESS 0x4U
#define OFFTRACE_REQUIRES_UNIFIED_SHARED_MEMORY 0x8U
#define OFFTRACE_REQUIRES_DYNAMIC_ALLOCATORS 0x10U

struct offtrace_device_info {
	char name[128];
	char architecture[32];
	char uid[64];
	uint64_t memory;      /* Bytes, or 0 if it has none of its own. */
	uint32_t provides;    /* The requirements that it can really meet. */
	uint64_t team_memory; /* The bytes that one team can have to itself, or 0. */
};

/* What the user set in the environment, where 0 leaves the choice to the plugin. */
struct offtrace_settings {
	uint64_t stack_size;		    /* LIBOMPTARGET_STACK_SIZE */
	uint64_t heap_size;		    /* LIBOMPTARGET_HEAP_SIZE */
	uint64_t shared_memory_size;	    /* LIBOMPTARGET_SHARED_MEMORY_SIZE */
	uint64_t device_debug;		    /* LIBOMPTARGET_DEVICE_RTL_DEBUG */
	uint64_t initial_streams;	    /* LIBOMPTARGET_NUM_INITIAL_STREAMS */
	uint64_t min_threads_for_low_trips; /* LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT */
	uint64_t team_limit;		    /* OMP_NUM_TEAMS */
	uint64_t thread_limit;		    /* OMP_TEAMS_THREAD_LIMIT */
	bool reuse_blocks_for_high_trips;   /* LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT */
	/* What omp_get_device_num and omp_get_num_devices answer on this device. */
	uint32_t device_number;
	uint32_t device_count;
};

enum offtrace_memory_kind {
	OFFTRACE_MEMORY_DEVICE,
	OFFTRACE_MEMORY_HOST,	/* Pinned. */
	OFFTRACE_MEMORY_SHARED, /* Managed. */
};

struct offtrace_symbol {
	const char *name;
	/* Which one of this name: clang 14 gives entries to the statics of several files. */
	uint32_t occurrence;
	/* Of a variable that the image does not export: its address in the file, and its size. */
	uint64_t place, size;
};

/* The device's address for one of the host's, or 0 if it has none. */
typedef uint64_t offtrace_translator(void *context, uint64_t host);

/* A function declared `indirect`. */
struct offtrace_indirect {
	uint64_t host;
	uint64_t device;
};

enum offtrace_launch_mode {
	OFFTRACE_MODE_NONE,
	OFFTRACE_MODE_GENERIC,
	OFFTRACE_MODE_SPMD,
	OFFTRACE_MODE_GENERIC_SPMD,
	OFFTRACE_MODE_BARE,
};

struct offtrace_launch {
	struct offtrace_kernel *kernel;
	/* One 8-byte value each. With has_environment, the first is the plugin's to fill in. */
	uint64_t *arguments;
	uint32_t argument_count;
	bool has_environment;
	/* The program's requests, 0 where it has none. plan_launch makes them the real geometry. */
	uint32_t teams[3];
	uint32_t threads[3];
	uint32_t shared_bytes;
	uint64_t trip_count;
	enum offtrace_launch_mode mode; /* Set by plan_launch. */
	/*
	 * From clang 23 on, the environment is the last argument instead, and has another layout.
	 * A kernel that this clang made for the host takes one array, of pointers to the arguments.
	 */
	bool has_last_environment;
};

/* In nanoseconds, from the start of the first operation that the wait covered. */
struct offtrace_timing {
	uint64_t start;
	uint64_t duration;
	bool is_launch;
};

/* The foreign handles of an OpenMP interop object. */
struct offtrace_interop {
	int32_t runtime_id; /* omp_interop_fr_t */
	const char *runtime_name;
	int32_t vendor_id;
	const char *vendor_name;
	void *device;
	void *context;
	void *stream; /* NULL without a queue. */
};

/* Memory and work. A layer such as --check-data wraps just this part. */
struct offtrace_device_ops {
	/* Blocks are aligned to at least 64 bytes. */
	bool (*allocate)(struct offtrace_device *device, enum offtrace_memory_kind kind,
			 size_t size, void **block, struct offtrace_error *error);
	bool (*release)(struct offtrace_device *device, enum offtrace_memory_kind kind, void *block,
			struct offtrace_error *error);

	/*
	 * With a queue, these three only enqueue: the host's bytes belong to the copy until the
	 * wait. With NULL they end before they return.
	 */
	bool (*copy_to_device)(struct offtrace_device *device, struct offtrace_queue *queue,
			       void *to, const void *from, size_t size,
			       struct offtrace_error *error);
	bool (*copy_from_device)(struct offtrace_device *device, struct offtrace_queue *queue,
				 void *to, const void *from, size_t size,
				 struct offtrace_error *error);
	/* The launch and its arguments need not outlive the call. */
	bool (*launch)(struct offtrace_device *device, struct offtrace_queue *queue,
		       struct offtrace_launch *launch, struct offtrace_error *error);

	/* Optional: to a device of the same plugin, or to `device` itself. Else through the host.
	 */
	bool (*copy_between)(struct offtrace_device *device, struct offtrace_queue *queue,
			     struct offtrace_device *to_device, void *to, const void *from,
			     size_t size, struct offtrace_error *error);

	/*
	 * Optional, all or none. Without them the device is synchronous and every queue is NULL.
	 * One thread uses a queue at a time, and waits for it before it gives it back.
	 */
	bool (*acquire_queue)(struct offtrace_device *device, bool timed,
			      struct offtrace_queue **queue, struct offtrace_error *error);
	/*
	 * For a timed queue, gives one timing for each copy and launch since the last wait, in
	 * order. They stay until the queue's next use.
	 */
	bool (*wait)(struct offtrace_device *device, struct offtrace_queue *queue,
		     const struct offtrace_timing **timings, size_t *timing_count,
		     struct offtrace_error *error);
	void (*release_queue)(struct offtrace_device *device, struct offtrace_queue *queue);
};

struct offtrace_plugin {
	uint32_t version; /* OFFTRACE_PLUGIN_VERSION */
	uint32_t size;	  /* sizeof(struct offtrace_plugin) */
	const char *name;
	uint16_t elf_machine; /* The images that it runs. */
	/* Device addresses are addresses of this process. */
	bool is_host;
	/*
	 * load_image takes the dynamic loader's lock, which a thread that waited for it might hold.
	 * So every arriving thread calls load_image, and the plugin lets the loader order them.
	 */
	bool loads_with_loader;
	const struct offtrace_device_ops *ops;

	/*
	 * The first call that may start the driver, made when the program first needs a device and
	 * has an image of this machine. Threads may make it together, and more than once. Returns
	 * 0, with the reason in the error, if there is no device.
	 */
	uint32_t (*count_devices)(struct offtrace_error *error);
	bool (*describe_device)(uint32_t index, struct offtrace_device_info *info,
				struct offtrace_error *error);
	/* 0, with the reason, if the image cannot run there. The highest of a library's is loaded.
	 */
	uint32_t (*rate_image)(uint32_t index, const struct offtrace_image *image,
			       struct offtrace_error *error);

	/* Called once for each device, at its first use. Devices are never closed. */
	bool (*open_device)(uint32_t index, const struct offtrace_settings *settings,
			    struct offtrace_device **device, struct offtrace_error *error);
	/* Optional: the process's requirements, after open_device and at each later change. */
	void (*set_requirements)(struct offtrace_device *device, uint32_t flags);

	/* The life of an image, in this order. create_module must not call the dynamic loader. */
	bool (*create_module)(struct offtrace_device *device, const struct offtrace_image *image,
			      struct offtrace_module **module, struct offtrace_error *error);
	bool (*load_image)(struct offtrace_module *module, struct offtrace_error *error);
	/* These two leave `call` NULL in the error when the symbol is merely absent. */
	bool (*find_global)(struct offtrace_module *module, const struct offtrace_symbol *symbol,
			    void **address, size_t *size, struct offtrace_error *error);
	bool (*find_kernel)(struct offtrace_module *module, const struct offtrace_symbol *symbol,
			    struct offtrace_kernel **kernel, struct offtrace_error *error);
	/* Optional: sets up the image's environment, with `indirect` sorted by host address. */
	bool (*start_image)(struct offtrace_module *module,
			    const struct offtrace_indirect *indirect, size_t indirect_count,
			    struct offtrace_error *error);
	/* Optional: run the image's own arrays, and wait. Kernels may still come after either. */
	bool (*run_constructors)(struct offtrace_module *module, struct offtrace_error *error);
	bool (*run_destructors)(struct offtrace_module *module, struct offtrace_error *error);
	/* Frees the module and its kernels, whatever it returns. */
	bool (*unload_image)(struct offtrace_module *module, struct offtrace_error *error);

	/* Optional: chooses the geometry. It cannot fail and makes no driver call. */
	void (*plan_launch)(const struct offtrace_device *device, struct offtrace_launch *launch);

	/* Optional: pins the program's own memory. */
	bool (*lock_memory)(struct offtrace_device *device, void *host, size_t size,
			    struct offtrace_error *error);
	bool (*unlock_memory)(struct offtrace_device *device, void *host,
			      struct offtrace_error *error);
	/* Optional: whether kernels can use this host range as it is. */
	bool (*is_accessible)(struct offtrace_device *device, const void *host, size_t size);
	/* Optional. `queue` is NULL for an object without targetsync. */
	void (*describe_interop)(struct offtrace_device *device, struct offtrace_queue *queue,
				 struct offtrace_interop *interop);
	/* Optional: called in the child of a fork, where a driver's state is often unusable. */
	void (*after_fork)(void);
	/*
	 * Optional: waits for all work on the device, other libraries' included. The runtime calls
	 * it before it keeps a block for reuse whose address the program may have passed to one.
	 * Without it, or if it fails, the block is released instead. It is never called if
	 * `is_host`.
	 */
	bool (*synchronise)(struct offtrace_device *device, struct offtrace_error *error);
	/*
	 * Optional, for an image whose references to other images' variables have been bound to the
	 * host's copies: translates each. It is called again as further images arrive, and must not
	 * call the dynamic loader.
	 */
	bool (*link_image)(struct offtrace_module *module, offtrace_translator *translate,
			   void *context, struct offtrace_error *error);
};

__attribute__((visibility("default"))) extern const struct offtrace_plugin offtrace_plugin;

#endif
