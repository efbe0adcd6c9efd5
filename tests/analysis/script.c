#include "tests/analysis/script.h"

#include <string.h>

struct script *script_new(const struct analysis *const *analyses, const char *launch)
{
	struct script *script = g_new0(struct script, 1);
	struct side_info *info = side_info_new();
	json_auto_t *root = launch ? json_loads(launch, 0, NULL) : NULL;

	if (launch) {
		json_auto_t *common =
			json_pack("{si ss ss}", "offtrace", 1, "kind", "launch", "host", "node");

		assert_int_equal(json_object_update(root, common), 0);
		side_info_add(info, "launch", root);
	}
	script->options = (struct options){
		.output = fopen("/dev/null", "we"), .variable = "grid", .to = UINT64_MAX};
	script->run = run_new(analyses, &script->options, info);
	script->recording = run_add_recording(script->run, "node", NULL);
	script->time = SCRIPT_TICK;
	script->pid = script->tid = 1;
	return script;
}

const struct report *script_finish(struct script *script)
{
	script->report = run_finish(script->run);
	return script->report;
}

void script_free(struct script *script)
{
	g_clear_pointer(&script->run, run_free);
	g_clear_pointer(&script->report, report_free);
	assert_int_equal(fclose(script->options.output), 0);
	g_free(script);
}

void script_say(struct script *script, enum event_type type, struct event *event)
{
	*event = (struct event){type, script->pid, script->tid};
	for (const struct event_field *field = event_classes[type].fields(); field->name; field++) {
		if (field->kind == FIELD_STRING) {
			const char *string = event_field_string(event, field);

			memcpy((char *)event + field->offset, &string, sizeof(string));
		}
	}
	run_take_event(script->run, script->recording, script->time, event);
	script->time += SCRIPT_TICK;
}

void script_start_process(struct script *script, uint32_t pid, int32_t rank)
{
	script->pid = script->tid = pid;
	script->serial = 0;
	SAY(script, process_start, .format_version = TRACE_FORMAT_VERSION, .instance = script->time,
	    .rank = rank, .host = "node", .program = "app");
}

void script_begin(struct script *script, enum construct_kind kind, uint32_t line)
{
	SAY(script, site, .id = line, .name = "main", .file = "main.c", .line = line);
	SAY(script, construct_begin, .kind = kind, .site = line, .serial = ++script->serial);
}

const struct finding *script_finding(const struct report *report, const char *id)
{
	const struct finding *found = NULL;

	for (unsigned i = 0; i < report->findings->len; i++) {
		const struct finding *finding = report->findings->pdata[i];

		if (finding_is(finding, id)) {
			assert_null(found);
			found = finding;
		}
	}
	return found;
}
