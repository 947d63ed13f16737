/* One blur, given as weights in each of three ways. */
#include "check.h"

int main(void)
{
    stencl_context *context;
    check(stencl_context_create(NULL, &context));
    stencl_operator *blurs[3];

    const int32_t offsets[] = {0, -1, 0, 0, 0, 1}; /* (y, x) of each tap */
    const double weights[] = {0.25, 0.5, 0.25};
    check(stencl_taps_create(context, 2, 3, offsets, weights, NULL, &blurs[0]));

    const stencl_array kernel = stencl_host_array(weights, STENCL_FLOAT64, STENCL_SHAPE(1, 3));
    check(stencl_correlate_create(context, 2, &kernel, NULL, &blurs[1]));

    const double *rows[] = {STENCL_VALUES(1), weights};
    const int32_t lengths[] = {1, 3};
    check(stencl_separable_create(context, 2, rows, lengths, NULL, &blurs[2]));

    const float sharp[2][3] = {{0, 0, 0}, {0, 8, 0}};
    int wrong = 0;
    for (int k = 0; k < 3; k++) {
        float soft[2][3] = {{0}};
        const stencl_array input = stencl_host_array(sharp, STENCL_FLOAT32, STENCL_SHAPE(2, 3));
        const stencl_array output = stencl_host_array(soft, STENCL_FLOAT32, STENCL_SHAPE(2, 3));
        check(stencl_run(blurs[k], &input, &output, NULL));
        printf("%g %g %g\n", soft[1][0], soft[1][1], soft[1][2]);
        wrong += soft[1][0] != 2 || soft[1][1] != 4 || soft[1][2] != 2;
        stencl_operator_release(blurs[k]);
    }
    stencl_context_release(context);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
