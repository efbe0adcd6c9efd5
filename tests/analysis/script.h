/* Feeds made-up events straight to the model, for what a real program cannot be made to do. */
#ifndef OFFTRACE_TESTS_SCRIPT_H
#define OFFTRACE_TESTS_SCRIPT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/model/pass.h"
#include "analysis/request.h"

#define SCRIPT_TICK 1000

struct script {
	struct options options;
	struct run *run;
	struct report *report;
	struct recording *recording;
	/* Of the next event. The time then goes on by SCRIPT_TICK. */
	uint64_t time;
	uint32_t pid, tid;
	uint32_t serial;
};

/* `analyses` ends in NULL. `launch` is the JSON text of a launch on host "node", or NULL. */
struct script *script_new(const struct analysis *const *analyses, const char *launch);
void script_free(struct script *script);

/* The script owns the report. */
const struct report *script_finish(struct script *script);

/* Fills in the header, and "" for each string that is NULL. */
void script_say(struct script *script, enum event_type type, struct event *event);

/* SAY(script, map_miss, .size = 8) */
#define SAY(script, name, ...) \
	script_say(script, EVENT_##name, &(struct event_##name){.header = {0}, __VA_ARGS__}.header)

/* A process_start under this pid, whose thread has the same id. */
void script_start_process(struct script *script, uint32_t pid, int32_t rank);

/* Defines site `line` as main.c:line, and begins a construct there on device 0. */
void script_begin(struct script *script, enum construct_kind kind, uint32_t line);

/* The only finding with that id; NULL if there is none. */
const struct finding *script_finding(const struct report *report, const char *id);

#endif
