/* The calls that docs/api.md shows, each with a check of its result. */
#include "check.h"

#include <stencl/stencl.h>

enum { HEIGHT = 48, WIDTH = 64 };

static uint8_t pixels[HEIGHT][WIDTH]; /* 2 y + x */

static int expect(double found, double wanted, const char *what)
{
    printf("%s: %g\n", what, found);
    return found != wanted;
}

static int several_results(stencl_context *context, stencl_array image)
{
    static int16_t slopes[2][HEIGHT][WIDTH];
    static float angles[HEIGHT][WIDTH];
    const stencl_array outputs[] = {
        stencl_host_array(slopes, STENCL_INT16, STENCL_SHAPE(2, HEIGHT, WIDTH)),
        stencl_host_array(angles, STENCL_FLOAT32, STENCL_SHAPE(HEIGHT, WIDTH)),
    };
    check(stencl_sobel(context, &image, outputs,
                       STENCL_OPTIONS(.result = STENCL_RESULT_COMPONENTS | STENCL_RESULT_ANGLE,
                                      .unnormalized = 1, .border = STENCL_BORDER_REFLECT101)));
    return expect(slopes[0][9][9], 16, "d/dy") + expect(slopes[1][9][9], 8, "d/dx");
}

static int region(stencl_context *context, stencl_array image)
{
    float patch[8][8] = {{0}};
    const stencl_array out = stencl_host_array(patch, STENCL_FLOAT32, STENCL_SHAPE(8, 8));
    check(stencl_array_region(&image, (const int64_t[]){10, 20}, out.shape));
    check(stencl_gradient(
        context, &image, &out,
        STENCL_OPTIONS(.result = STENCL_RESULT_COMPONENT_0, .spacing = STENCL_VALUES(0.5, 1))));
    return expect(patch[0][0], 4, "d/dy in the region's corner");
}

static int loop(stencl_context *context)
{
    static float result[HEIGHT][WIDTH];
    stencl_buffer *frame = NULL;
    stencl_buffer *edges = NULL;
    stencl_operator *sobel = NULL;
    check(stencl_buffer_create(context, sizeof pixels, &frame));
    check(stencl_buffer_create(context, sizeof result, &edges));
    check(stencl_buffer_write(frame, 0, pixels, sizeof pixels));

    const stencl_array in = stencl_device_array(frame, STENCL_UINT8, STENCL_SHAPE(HEIGHT, WIDTH));
    const stencl_array out = stencl_device_array(edges, STENCL_FLOAT32, in.ndim, in.shape);
    check(stencl_sobel_create(context, 2, STENCL_OPTIONS(.norm = STENCL_NORM_L1), &sobel));
    for (int step = 0; step < 100; step++)
        check(stencl_run(sobel, &in, &out, NULL)); /* queued: no allocation, no wait */
    check(stencl_buffer_read(edges, 0, result, sizeof result));

    stencl_operator_release(sobel);
    stencl_buffer_release(edges);
    stencl_buffer_release(frame);
    return expect(result[9][9], 3, "l1 magnitude");
}

int main(void)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels[y][x] = (uint8_t)(2 * y + x);
    stencl_context *context = NULL;
    check(stencl_context_create(NULL, &context));
    const stencl_array image = stencl_host_array(pixels, STENCL_UINT8, STENCL_SHAPE(HEIGHT, WIDTH));
    const int wrong = several_results(context, image) + region(context, image) + loop(context);
    stencl_context_release(context);
    return wrong;
}
