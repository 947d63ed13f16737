/* The heat equation on a periodic square, in explicit steps. */
#include "check.h"

#include <math.h>

enum { N = 128, STEPS = 500 };

int main(void)
{
    static float heat[N][N];
    const double wavenumber = 2 * acos(-1.0) / N;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            heat[y][x] = (float)(cos(wavenumber * y) * cos(wavenumber * x));

    stencl_context *context;
    check(stencl_context_create(NULL, &context));

    const stencl_point_function *function =
        STENCL_POINT_FUNCTION(.inputs = "u", .outputs = "next", .scalars = "dt", .radius = 1,
                              .source =
                                  "next = u + dt * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u);");
    stencl_operator *step;
    check(stencl_point_function_create(context, 2, function,
                                       STENCL_OPTIONS(.border = STENCL_BORDER_WRAP), &step));

    const stencl_array u = stencl_host_array(heat, STENCL_FLOAT32, STENCL_SHAPE(N, N));
    const double dt = 0.2; /* stable up to 0.25 */
    check(stencl_run_steps(step, &u, &u, &dt, STEPS));

    const double exact = exp(-2 * wavenumber * wavenumber * dt * STEPS);
    printf("the peak fell from 1 to %.3f; the equation gives %.3f\n", heat[0][0], exact);

    stencl_operator_release(step);
    stencl_context_release(context);
    return fabs(heat[0][0] - exact) < 1e-3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
