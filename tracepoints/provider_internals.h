/*
 * The provider and the runtime lean on two things that LTTng-UST exports but does not document: the
 * structs of its generated probes, and its tracker of descriptors. They were compared with the
 * sources of these versions. With any other, events go through the generated probes alone, and
 * LTTng keeps its own tracker.
 */
#ifndef OFFTRACE_PROVIDER_INTERNALS_H
#define OFFTRACE_PROVIDER_INTERNALS_H

#include <lttng/ust-version.h>

#define LTTNG_INTERNALS_ARE_KNOWN \
	(LTTNG_UST_MAJOR_VERSION == 2 && LTTNG_UST_MINOR_VERSION >= 13 && \
	 LTTNG_UST_MINOR_VERSION <= 16)

#endif
