// Names that would be markup, code or terminal commands if any format forgot that they are text.
struct Vector {
	double *x;
	int n;
};

static bool operator<(const Vector &left, const Vector &right)
{
	const Vector *v = &left;
	const int n = right.n;
	bool less = false;

#line 1 "dir/\"><img src=x onerror=alert(1)><!--<script>\033[31m caf\303\251 \377\\.cpp"
	for (int step = 0; step < 3; step++) {
#pragma omp target map(to : v->x [0:n + 0 * sizeof("</script><b>&amp")]) map(from : less)
		less = n > 0;
	}
	return less;
}

int main()
{
	static double values[100000];
	const Vector vector = {values, 100000};

	return !(vector < vector); // NOLINT(misc-redundant-expression): only the name matters.
}
