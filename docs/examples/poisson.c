/* Solves laplacian(u) = -1 on the unit square, with u = 0 on its edges, by each method. */
#include <stencl/stencl.h>

#include <stdio.h>

enum { N = 10 };

static stencl_status solve(stencl_context *context, const char *name, stencl_method method)
{
    double source[N][N];
    double solution[N][N];
    for (int i = 0; i < N * N; i++)
        source[i / N][i % N] = -1;

    /* The edges lie one step outside the grid. */
    const double h = 1.0 / (N + 1);
    const stencl_array f = stencl_host_array(source, STENCL_FLOAT64, STENCL_SHAPE(N, N));
    const stencl_array u = stencl_host_array(solution, STENCL_FLOAT64, STENCL_SHAPE(N, N));
    const stencl_solver_options *options =
        STENCL_SOLVER_OPTIONS(.method = method, .spacing = STENCL_VALUES(h, h), .tolerance = 1e-10);
    stencl_solver_result result = {.struct_size = sizeof result};
    const stencl_status status = stencl_poisson(context, &f, NULL, &u, options, &result);
    if (status == STENCL_OK)
        printf("%s: max %.10f, corner %.10f, in %d iterations\n", name, solution[N / 2][N / 2],
               solution[0][0], (int)result.iterations);
    return status;
}

int main(void)
{
    stencl_context *context = NULL;
    const int failed = stencl_context_create(NULL, &context) ||
                       solve(context, "cg", STENCL_METHOD_CG) ||
                       solve(context, "bicgstab", STENCL_METHOD_BICGSTAB) ||
                       solve(context, "gmres", STENCL_METHOD_GMRES);
    if (failed)
        fprintf(stderr, "%s\n", stencl_error_message());
    stencl_context_release(context);
    return failed;
}
