/* Analyses that show the run itself, and judge nothing. */
#ifndef OFFTRACE_VIEWS_VIEWS_H
#define OFFTRACE_VIEWS_VIEWS_H

#include "analysis/model/analysis.h"

/* Each is the class sink.offtrace.NAME. It runs alone, and writes to options->output as it goes. */
#define VIEWS(X) X(log) X(why) X(timeline)
VIEWS(DECLARE_ANALYSIS)

/* Runs beside the checks, and leaves report->picture. */
extern const struct analysis picture_collector;

#endif
