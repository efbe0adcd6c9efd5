/* The compiler maps the pointer in the struct too, but that is no second leak.
 * expect: mapping-leak mesh->cells
 * clang: 19
 */
struct mesh {
	int size;
	double *cells;
};
int main(void)
{
	double storage[8] = {0};
	struct mesh *mesh = &(struct mesh){8, storage};
#pragma omp target enter data map(to : mesh->cells[:8]) /* HERE */
#ifdef FIX
#pragma omp target exit data map(release : mesh->cells[:8])
#endif
	return 0;
}
