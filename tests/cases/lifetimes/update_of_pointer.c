/* The update names the pointer, where the mapping is of what it points to.
 * expect: update-unmapped cells
 * clang: 19
 */
int main(void)
{
	int storage[16] = {0}, *cells = storage;
#pragma omp target data map(to : cells[:16]) /* HERE */
	{
#pragma omp target
		cells[9] = 2;
#ifdef FIX
#pragma omp target update from(cells[:16])
#else
#pragma omp target update from(cells) /* HERE */
#endif
	}
	return cells[9] != 2;
}
