/* Solves laplacian(u) = -1 on the unit square, with u = 0 on its edges, by each method. */
#include "check.h"

#include <math.h>

enum { N = 10 };

int main(void)
{
    double source[N][N];
    double solution[N][N];
    for (int i = 0; i < N * N; i++)
        source[i / N][i % N] = -1;
    const double h = 1.0 / (N + 1); /* the edges lie one step outside the grid */

    stencl_context *context;
    check(stencl_context_create(NULL, &context));
    const char *const names[] = {"cg", "bicgstab", "gmres"};
    int wrong = 0;
    for (int index = 0; index < 3; index++) {
        int method;
        check(stencl_lookup("method", names[index], &method));

        const stencl_array f = stencl_host_array(source, STENCL_FLOAT64, STENCL_SHAPE(N, N));
        const stencl_array u = stencl_host_array(solution, STENCL_FLOAT64, STENCL_SHAPE(N, N));
        const stencl_solver_options *options =
            STENCL_SOLVER_OPTIONS(.method = (stencl_method)method, .spacing = STENCL_VALUES(h, h),
                                  .tolerance = 1e-10);
        stencl_solver_result result = {.struct_size = sizeof result};
        check(stencl_poisson(context, &f, NULL, &u, options, &result));

        const double middle = solution[N / 2][N / 2];
        printf("%s: max %.10f, corner %.10f, in %d iterations\n", names[index], middle,
               solution[0][0], (int)result.iterations);
        wrong |= !(fabs(middle - 0.0721729038) < 1e-10);
    }
    stencl_context_release(context);
    return wrong;
}
