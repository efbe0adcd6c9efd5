/* The checks give their advice in C. This puts it into Fortran. */
#ifndef OFFTRACE_REPORT_FORTRAN_WORDS_H
#define OFFTRACE_REPORT_FORTRAN_WORDS_H

#include "analysis/report/finding.h"

/* Leaves a finding alone unless its first place with a line is in a Fortran file. */
void finding_speak_fortran(struct finding *finding);

#endif
