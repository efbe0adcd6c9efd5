/* A kernel overwrites all the stale bytes with one vextractf128, so it reads none of them.
 * options: --check-data
 * absent: stale-device-data
 */
int main(void)
{
	float values[4] = {0}, last;
	const int has_avx = __builtin_cpu_supports("avx");

#pragma omp target data map(to : values)
	{
		values[3] = 1;
#pragma omp target map(to : values) map(from : last)
		{
			if (has_avx)
				__asm__ volatile("vzeroupper; vextractf128 $1, %%ymm0, %0"
						 : "=m"(values));
			else
				values[3] = 0;
			last = values[3];
		}
	}
	return last != 0;
}
