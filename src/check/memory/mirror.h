/* What the checks know of one mapping. Under the layers' lock, unless a comment says otherwise. */
#ifndef OFFTRACE_CHECK_MIRROR_H
#define OFFTRACE_CHECK_MIRROR_H

#include "src/check/base/byte_marks.h"
#include "src/check/memory/block.h"
#include "src/check/memory/snapshot.h"

/* How likely the host is to read what kernels write to a mapping. */
enum host_interest {
	INTEREST_NONE,
	INTEREST_SENT,
	INTEREST_FETCHED,
	INTEREST_PASSED_ON, /* It has been given to MPI or the system. */
};

enum copy_side {
	ON_HOST,
	ON_DEVICE,
};

struct mirror {
	struct layer *layer;
	struct range id; /* The mapping's id, as a range of one. */
	struct range host, device;
	struct block *block; /* NULL for a global or an associated range. */
	uint32_t variable, site;
	uint32_t alias;		   /* What the last kernel that named it called it. */
	uint32_t image, entry;	   /* Of a global. */
	atomic_bool has_lost_host; /* The host's memory is freed, or was never all there. */

	uint64_t reached_at; /* The layer's activity, when a launch last did. */

	struct marks pointers;	 /* Each side has its own value here, by design. */
	struct marks requested;	 /* An explicit `from` skipped these, and none has fetched them. */
	uint64_t equal_at;	 /* The layer's activity when the sides were last made equal. */
	uint64_t exchanged_hash; /* Of a small one's bytes, if its last copy was whole; or 0. */
	bool was_read_by_routine;
	bool is_deleted; /* Its last copy may still come. */

	/* The rest is only for one that outlives its construct. */
	bool is_lasting;
	struct snapshot snapshot;
	bool is_device_known; /* Nothing can have changed it since the snapshot. */
	uint64_t host_seen_at_task;
	unsigned quiet_looks;	 /* In a row, that found neither side changed. */
	uint64_t unseen_kernels; /* That ran since the last look at the host: see kernel_bit. */

	struct marks unfetched; /* The device has changed these, and the host has old ones. */
	enum host_interest interest;
	_Atomic size_t passed_on; /* Where the host last began to send it, plus 1; or 0. */
	unsigned turn;		  /* Chooses the next byte at which the host is watched. */

	struct marks stale; /* The host has changed these, and the device has old ones. */
	bool is_stale;	    /* It is in the layer's list. */
	struct staleness {
		bool has_plain_change; /* The device had not changed some of those bytes too. */
		bool has_skipped_to;
		bool is_unconfirmed; /* A kernel may have overwritten them since the snapshot. */
		/* Kernels that ran unseen, and so may have written the old values again. */
		uint64_t doubt;
		unsigned launches;   /* That have been watched since the change. */
		uint64_t since_task; /* Earlier tasks were made before the change. */
	} staleness;

	struct {			 /* Under --check-data=exact. */
		struct fence fences[2];	 /* By copy_side. */
		uint32_t host_label;	 /* The latest of its unfetched bytes. */
		bool has_unlabelled;	 /* Some of those have the quiet label, */
		uint64_t unawaited_task; /* as this task changed them. */
		uint32_t kernel_site;	 /* The latest kernel that changed any. */
		unsigned running_kernels;
		bool has_members; /* Several items of a struct share it. */
	} exact;

	TAILQ_ENTRY(mirror) stale_link, global_link;
	LIST_ENTRY(mirror) link;
};

LIST_HEAD(mirror_list, mirror);
extern struct mirror_list all_mirrors;

/* NULL if the device's range is already another mapping's. `image` is 0 except for a global. */
struct mirror *mirror_new(struct layer *layer, uint64_t id, struct range host, uintptr_t device,
			  uint32_t image);
void mirror_free(struct mirror *mirror);

/* The mapping is deleted, though its last copy may still come. */
void mirror_leave_host(struct mirror *mirror);

void mirror_set_stale(struct mirror *mirror, bool is_stale);

/* Each gives NULL if there is none. */
struct mirror *mirror_by_id(uint64_t id);
struct mirror *mirror_on_device(const struct layer *layer, struct range addresses);

/*
 * Whether it lies in a block or a mapping of any device, or in a block that is held after its free.
 */
bool address_is_on_device(uintptr_t address);

/* These two do not need the lock. Each gives the id of a mapping with a byte in the range, or 0. */
uint64_t mirror_id_on_host(const struct layer *layer, struct range addresses);
/* That mapping has lost its host memory, and is not given again. */
uint64_t mirror_lose_host(struct layer *layer, struct range addresses);

/* Notes that the host sends these addresses somewhere. It does not need the lock either. */
void mirrors_note_passed_on(struct range addresses);

/* A hash of where in the program it comes from, for occasion_count. */
uint64_t mirror_origin(const struct mirror *mirror);

/* Says that something about it went unchecked. */
void mirror_admit(const struct mirror *mirror, enum blind_spot reason);

void mirrors_at_fork(enum fork_stage stage);

/* A kernel as a member of a set, in which some share a place. */
static inline uint64_t kernel_bit(uint32_t kernel)
{
	return UINT64_C(1) << kernel % 64;
}

static inline struct range mirror_offsets(const struct mirror *mirror)
{
	return range_at(0, range_size(mirror->host));
}

/* The device's bytes at these offsets, as layer_view gives them. */
static inline const char *mirror_view(struct mirror *mirror, struct range offsets)
{
	return layer_view(mirror->layer,
			  range_at(mirror->device.begin + offsets.begin, range_size(offsets)),
			  mirror->device);
}

#endif
