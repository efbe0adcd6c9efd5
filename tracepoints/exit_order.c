/* A module whose only job is to need the provider: src/runtime/observers/recorder.c says why. */
#include "tracepoints/provider.h"

__attribute__((used)) static const struct provider *const needed = &offtrace_provider;
