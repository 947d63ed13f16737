// ViennaCL's conjugate gradients on a matrix-free 5-point operator, with OpenMP.
#define VIENNACL_WITH_OPENMP

#include <viennacl/linalg/cg.hpp>
#include <viennacl/vector.hpp>
#include <viennacl/version.hpp>

namespace
{

// Minus the Laplacian, which is positive definite, with zeros outside the grid.
class Operator
{
  public:
    explicit Operator(long edge) : edge(edge), zeros(static_cast<std::size_t>(edge))
    {
    }

    void apply(const viennacl::vector_base<double> &x, viennacl::vector_base<double> &y) const
    {
        using viennacl::linalg::host_based::detail::extract_raw_pointer;
        const double *input = extract_raw_pointer<double>(x);
        double *output = extract_raw_pointer<double>(y);
        const long last = edge - 1;
#pragma omp parallel for
        for (long row = 0; row < edge; row++) {
            const double *u = input + row * edge;
            const double *above = row > 0 ? u - edge : zeros.data();
            const double *below = row < last ? u + edge : zeros.data();
            double *v = output + row * edge;
            v[0] = 4 * u[0] - above[0] - below[0] - u[1];
            for (long i = 1; i < last; i++)
                v[i] = 4 * u[i] - above[i] - below[i] - u[i - 1] - u[i + 1];
            v[last] = 4 * u[last] - above[last] - below[last] - u[last - 1];
        }
    }

    std::size_t size1() const
    {
        return static_cast<std::size_t>(edge * edge);
    }

  private:
    long edge;
    std::vector<double> zeros;
};

} // namespace

extern "C" const int version[] = {VIENNACL_MAJOR_VERSION, VIENNACL_MINOR_VERSION,
                                  VIENNACL_PATCH_VERSION};

// Solves laplacian(u) = -1 on a square grid.
extern "C" void solve(long edge, double tolerance, double *u)
{
    const Operator matrix(edge);
    const viennacl::vector<double> ones = viennacl::scalar_vector<double>(matrix.size1(), 1);
    const viennacl::linalg::cg_tag limits(tolerance, static_cast<unsigned>(100 * edge));
    const viennacl::vector<double> result = viennacl::linalg::solve(matrix, ones, limits);
    viennacl::fast_copy(result.begin(), result.end(), u);
}
