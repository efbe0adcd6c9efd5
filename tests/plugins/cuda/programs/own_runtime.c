/*
 * A region for a compiler whose NVPTX device runtime is not installed: with -nogpulib, this file
 * stands in for that. Like LLVM's, it defines the RPC client, which only -DCALLS_HOST uses.
 */
#include <stdio.h>

#ifdef __NVPTX__
#pragma omp begin declare target device_type(nohost)
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__attribute__((used)) volatile long __llvm_rpc_client[8];

int __kmpc_target_init(void *kernel_environment, void *launch_environment)
{
	return kernel_environment == launch_environment ? 0 : -1;
}

void __kmpc_target_deinit(void)
{
}
/* NOLINTEND(bugprone-reserved-identifier) */
#pragma omp end declare target
#endif

int main(void)
{
	long values[16] = {7};
	const long step = 3;

#pragma omp target map(values) firstprivate(step)
	{
		values[1] += step;
#if defined(__NVPTX__) && defined(CALLS_HOST)
		__llvm_rpc_client[1]++;
#endif
	}
	printf("%ld\n", values[0]);
}
