/* Entered on two devices, left on one.
 * expect: mapping-leak table
 * clang: 14 19
 */
int main(void)
{
	static int table[64];
	for (int device = 0; device < 2; device++) {
#pragma omp target enter data map(to : table) device(device) /* HERE */
	}
#pragma omp target exit data map(delete : table) device(0)
#ifdef FIX
#pragma omp target exit data map(delete : table) device(1)
#endif
	return 0;
}
