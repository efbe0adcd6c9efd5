/*
 * The report as the page reads it. Unlike the JSON format it tells each column's type and title,
 * and leaves out the last rows and findings where they would make the page too large.
 */
#ifndef OFFTRACE_PROFILE_REPORT_JSON_H
#define OFFTRACE_PROFILE_REPORT_JSON_H

#include "analysis/format.h"

json_t *report_to_page_json(const struct report *report);

#endif
