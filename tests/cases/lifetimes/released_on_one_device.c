/* The release on this device is the cause, although another device still has the data.
 * expect: not-present field
 * clang: 19
 */
int main(void)
{
	int field[16] = {0};
#pragma omp target enter data map(to : field) device(1)
#pragma omp target enter data map(to : field)
#ifndef FIX
#pragma omp target exit data map(release : field) /* HERE */
#endif
#pragma omp target update from(present : field) /* HERE */
#pragma omp target exit data map(release : field)
#pragma omp target exit data map(release : field) device(1)
	return 0;
}
