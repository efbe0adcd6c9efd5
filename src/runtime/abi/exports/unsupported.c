/* LLVM's own extras. They link, say that they are unsupported, and return their error value. */
#include "src/runtime/abi/abi.h"
#include "src/runtime/abi/startup.h"
#include "src/runtime/base/failure_report.h"

static void refuse(const char *function, const char *feature)
{
	process_start();
	failure_report(FAILURE(ERROR_unsupported, .call = function),
		       "%s is unsupported: offtrace has no %s; use LLVM's runtime for that",
		       function, feature);
}

/* None reads its parameters. */
#define UNSUPPORTED(name, feature, error_value) \
	EXPORT intptr_t name(void) \
	{ \
		refuse(#name, feature); \
		return error_value; \
	}

UNSUPPORTED(__tgt_activate_record_replay, "record and replay", -1)
UNSUPPORTED(__tgt_target_kernel_replay, "record and replay", -1)
UNSUPPORTED(__tgt_register_rpc_callback, "RPC server", 0)
UNSUPPORTED(llvmLaunchKernel, "CUDA-style launch", 1)
UNSUPPORTED(__llvmPushCallConfiguration, "CUDA-style launch", 1)
UNSUPPORTED(__llvmPopCallConfiguration, "CUDA-style launch", 1)
UNSUPPORTED(__tgt_interop_get, "OpenMP 6.0 interop", 0)
UNSUPPORTED(__tgt_interop_use60, "OpenMP 6.0 interop", -1)
UNSUPPORTED(__tgt_interop_release, "OpenMP 6.0 interop", -1)
UNSUPPORTED(ompx_interop_add_completion_callback, "OpenMP 6.0 interop", -1)
