/* Total-variation denoising by Chambolle and Pock's primal-dual method. It minimises
 * |grad u| + lambda / 2 * (u - f)^2 over the image, and the loop never leaves the device. */
#include "check.h"

#include <math.h>

enum { N = 256, ITERATIONS = 200 };
enum { NOISY, U, AHEAD, PY, PX, ARRAY_COUNT };

/* With a clamp border, these forward differences are 0 on the last row and column. */
static const stencl_point_function dual_step = {
    .struct_size = sizeof dual_step,
    .inputs = "ahead, py, px",
    .outputs = "py, px",
    .scalars = "step",
    .radius = 1,
    .source = "py = py + step * (ahead[1,0] - ahead);\n"
              "px = px + step * (ahead[0,1] - ahead);\n"
              "length = max(1, sqrt(py * py + px * px));\n"
              "py = py / length;\n"
              "px = px / length;\n",
};

/* With a border of 0, this divergence is minus the adjoint of that gradient. */
static const stencl_point_function primal_step = {
    .struct_size = sizeof primal_step,
    .inputs = "f, u, py, px",
    .outputs = "u, ahead",
    .scalars = "step, lambda",
    .radius = 1,
    .source = "divergence = py - py[-1,0] + px - px[0,-1];\n"
              "next = (u + step * (divergence + lambda * f)) / (1 + step * lambda);\n"
              "ahead = 2 * next - u;\n"
              "u = next;\n",
};

static float image[N][N];

static double disc(int y, int x)
{
    return hypot(y - N / 2.0, x - N / 2.0) < N / 4.0;
}

static void draw_noisy_disc(void)
{
    uint32_t random = 1;
    for (int y = 0; y < N; y++) {
        for (int x = 0; x < N; x++) {
            random = random * 1664525U + 1013904223U;
            image[y][x] = (float)(disc(y, x) + random / 4294967296.0 - 0.5);
        }
    }
}

static double rms_error(void)
{
    double sum = 0;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            sum += pow(image[y][x] - disc(y, x), 2);
    return sqrt(sum) / N;
}

static void denoise(stencl_context *context, double lambda)
{
    stencl_operator *dual;
    stencl_operator *primal;
    check(stencl_point_function_create(context, 2, &dual_step, NULL, &dual));
    check(stencl_point_function_create(context, 2, &primal_step,
                                       STENCL_OPTIONS(.border = STENCL_BORDER_CONSTANT), &primal));

    static float zeros[N][N];
    stencl_array a[ARRAY_COUNT];
    for (int k = 0; k < ARRAY_COUNT; k++) {
        stencl_buffer *buffer;
        check(stencl_buffer_create(context, sizeof image, &buffer));
        check(stencl_buffer_write(buffer, 0, k < PY ? image : zeros, sizeof image));
        a[k] = stencl_device_array(buffer, STENCL_FLOAT32, STENCL_SHAPE(N, N));
    }

    const double step = 1 / sqrt(8);
    for (int k = 0; k < ITERATIONS; k++) {
        check(stencl_run(dual, (stencl_array[]){a[AHEAD], a[PY], a[PX]},
                         (stencl_array[]){a[PY], a[PX]}, &step));
        check(stencl_run(primal, (stencl_array[]){a[NOISY], a[U], a[PY], a[PX]},
                         (stencl_array[]){a[U], a[AHEAD]}, STENCL_VALUES(step, lambda)));
    }
    check(stencl_buffer_read(a[U].buffer, 0, image, sizeof image));

    for (int k = 0; k < ARRAY_COUNT; k++)
        stencl_buffer_release(a[k].buffer);
    stencl_operator_release(dual);
    stencl_operator_release(primal);
}

int main(void)
{
    draw_noisy_disc();
    const double before = rms_error();

    stencl_context *context;
    check(stencl_context_create(NULL, &context));
    denoise(context, 2.5);
    stencl_context_release(context);

    const double after = rms_error();
    printf("the RMS error fell from %.3f to %.3f\n", before, after);
    return after < before / 5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
