/* The heat equation on a periodic square, in explicit steps between two device buffers. */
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

    stencl_array u[2];
    for (int k = 0; k < 2; k++) {
        stencl_buffer *buffer;
        check(stencl_buffer_create(context, sizeof heat, &buffer));
        u[k] = stencl_device_array(buffer, STENCL_FLOAT32, STENCL_SHAPE(N, N));
    }
    check(stencl_buffer_write(u[0].buffer, 0, heat, sizeof heat));

    const double dt = 0.2; /* stable up to 0.25 */
    for (int k = 0; k < STEPS; k++)
        check(stencl_run(step, &u[k % 2], &u[(k + 1) % 2], &dt));
    check(stencl_buffer_read(u[STEPS % 2].buffer, 0, heat, sizeof heat));

    const double exact = exp(-2 * wavenumber * wavenumber * dt * STEPS);
    printf("the peak fell from 1 to %.3f; the equation gives %.3f\n", heat[0][0], exact);

    stencl_buffer_release(u[0].buffer);
    stencl_buffer_release(u[1].buffer);
    stencl_operator_release(step);
    stencl_context_release(context);
    return fabs(heat[0][0] - exact) < 1e-3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
