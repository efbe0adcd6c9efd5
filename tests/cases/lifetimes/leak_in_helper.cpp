/* A class enters its members in the constructor and forgets them in the destructor.
 * expect: mapping-leak cells
 */
struct Mesh {
	double *cells;
	explicit Mesh(int n) : cells(new double[n]())
	{
#pragma omp target enter data map(to : cells[:n]) /* HERE */
	}
	~Mesh()
	{
#ifdef FIX
#pragma omp target exit data map(delete : cells[:1])
#endif
	}
};
int main()
{
	Mesh mesh(100);
	double *cells = mesh.cells;
#pragma omp target
	cells[0] = 1;
}
