/* The forms of a report. Each takes only that value, and knows no check. */
#ifndef OFFTRACE_OUTPUT_FORMAT_H
#define OFFTRACE_OUTPUT_FORMAT_H

#include "analysis/report/report.h"

/* Each is a `const struct format NAME_format`. */
#define FORMATS(X) X(text) X(json) X(html)

struct format {
	const char *name;
	bool needs_picture;
	/* The caller checks the stream. */
	void (*write)(const struct report *report, const struct options *options);
};

#define DECLARE_FORMAT(name) extern const struct format name##_format;
FORMATS(DECLARE_FORMAT)

/* What the JSON format prints, as doc/report.md describes it. The caller owns the reference. */
json_t *report_to_json(const struct report *report);

#endif
