/* The data is on another device.
 * expect: not-present field
 * clang: 19
 */
#ifdef FIX
#define DEVICE 1
#else
#define DEVICE 0
#endif
int main(void)
{
	int field[16] = {0};
#pragma omp target data map(tofrom : field) device(1) /* HERE */
	{
#pragma omp target update to(present : field) device(DEVICE) /* HERE */
	}
	return 0;
}
