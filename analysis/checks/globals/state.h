/*
 * What the parts of the globals analysis keep. Each part has a member of struct globals, takes the
 * steps that globals_check.c hands it, and has a function that reports and then frees that member.
 */
#ifndef OFFTRACE_CHECKS_GLOBALS_STATE_H
#define OFFTRACE_CHECKS_GLOBALS_STATE_H

#include "analysis/checks/globals/uses.h"
#include "analysis/checks/trail.h"
#include "analysis/model/sources.h"

/* One image's life on one device, or with the unknown image the device's own start. */
struct load {
	struct load_key {
		const struct device *device;
		const struct image *image;
	} key;
	/* Times, which are 0 until the step has come. */
	uint64_t pending, init_begin, init_end, constructors_begin, constructors_end, unloaded;
	const struct thread *initialiser;
	const struct site *site; /* The construct that needed it first. */
	uint64_t global_count;
	struct tally waits;
};

/* A clause of an update that found no mapping. */
struct missed_update {
	const struct entry *entry; /* The global that the image lacks, if that is why; else NULL. */
	const struct site *site, *variable;
};

/* A process's slot. */
struct globals {
	struct process *process;
	struct slot slot;
	struct uses uses;

	/* loads.c */
	struct tally loads;
	uint64_t open_inits, last_init_end;
	/* init_race.c */
	struct tally broken_inits, early_updates, early_launches;
	/* transfer_race.c */
	GQueue busy_threads;
	struct tally transfer_races;
	/* unregister.c */
	struct tally late_launches;
	struct id_map closers;
	uint64_t last_construct_begin;
	/* missing.c */
	struct tally missing;
	struct tally missed_updates; /* foreign.c reads it too, so globals_check.c frees it. */
	/* unlisted.c */
	struct tally unlisted_globals, unlisted_maps;
	GTree *unlisted_by_host;
	bool has_unplaced_unlisted;
	/* foreign.c */
	struct tally foreign_globals, global_copies;
	const char *load_error;
	/* fallback.c */
	struct tally fallbacks, refusals;
	uint64_t fallback_count;
};

struct globals_thread {
	struct trail trail;
	uint64_t last_init_step; /* When it last met something pending. */
	GList busy_link;	 /* In busy_threads while `data` is set. */
};

struct globals_mapping {
	uint64_t holder; /* The mapping that has a pointer to this one, or 0. */
};

static inline struct globals_thread *globals_thread(const struct globals *globals,
						    const struct thread *thread)
{
	return thread_slot(thread, globals->slot);
}

static inline const struct trail *globals_trail(const struct globals *globals,
						const struct thread *thread)
{
	return &globals_thread(globals, thread)->trail;
}

/*
 * Makes a minor note, with the cause's fix, of the update-unmapped that lifetimes has reported for
 * this clause: one cause gets one alarm, and mapping such a global first would only hide the fault.
 */
void missed_update_demote(struct report *report, const struct site *site,
			  const struct site *variable, const struct finding *cause);

/* Takes any event of tracepoints/events/init.h. */
void loads_take(struct globals *globals, const struct step *step);
struct load *loads_get(struct globals *globals, int32_t device, uint32_t image);
void loads_report(struct globals *globals, struct report *report);
void loads_conclude(struct report *report);

/* Whether the construct began before the latest initialisation had ended. */
static inline bool began_early(const struct globals *globals, const struct construct *construct)
{
	return construct->is_open &&
	       (globals->open_inits || construct->begin <= globals->last_init_end);
}

/* Call the first before loads_take. */
void init_race_check_init(struct globals *globals, const struct step *step);
void init_race_check_copy(struct globals *globals, const struct step *step);
void init_race_check_launch(struct globals *globals, const struct step *step);
void init_race_report(struct globals *globals, struct report *report);

void transfer_race_check_copy(struct globals *globals, const struct step *step);
void transfer_race_check_launch(struct globals *globals, const struct step *step);
void transfer_race_attach(struct globals *globals, const struct step *step);
void transfer_race_end_construct(struct globals *globals, const struct step *step);
void transfer_race_report(struct globals *globals, struct report *report);

void unregister_check_threads(struct globals *globals, const struct step *step);
void unregister_check_construct(struct globals *globals, const struct step *step);
void unregister_take_error(struct globals *globals, const struct step *step);
void unregister_report(struct globals *globals, struct report *report);

void missing_add(struct globals *globals, const struct step *step);
void missing_check_item(struct globals *globals, const struct step *step);
void missing_report(struct globals *globals, struct report *report);

/* Names the update in the finding that explains it, and folds the update's own. */
void missed_update_add_to_finding(const struct missed_update *update, struct finding *finding,
				  struct report *report);

/* The two halves of global-unreachable share the image_variable events, by linkage. */
void unlisted_add_variable(struct globals *globals, const struct step *step);
void unlisted_check_item(struct globals *globals, const struct step *step);
void unlisted_check_copy(struct globals *globals, const struct step *step);
void unlisted_report(struct globals *globals, struct report *report);

void foreign_add_variable(struct globals *globals, const struct step *step);
void foreign_check_binding(struct globals *globals, const struct step *step);
void foreign_count_copy(struct globals *globals, const struct step *step);
void foreign_take_error(struct globals *globals, const struct step *step);
void foreign_report(struct globals *globals, struct report *report);

/* The first takes plugin, plugin_devices and image_verdict events. */
void fallback_add_refusal(struct globals *globals, const struct step *step);
void fallback_add_site(struct globals *globals, const struct step *step);
void fallback_end_construct(struct globals *globals, const struct step *step);
void fallback_report(struct globals *globals, struct report *report);

#endif
