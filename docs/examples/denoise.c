/* Total-variation denoising by Chambolle and Pock's primal-dual method. It minimises
 * |grad u| + lambda / 2 * (u - f)^2, and only one number leaves the device until it has settled.
 * usage: denoise [PICTURE.pgm] */
#include "check.h"
#include "pictures.h"

enum { U, PY, PX, NOISY, ARRAY_COUNT };
enum { STEPS_A_LOOK = 24, MOST_STEPS = 2400 };

/* With a border of 0, this divergence is minus the adjoint of the gradient below. */
static const stencl_point_function primal_step = {
    .struct_size = sizeof primal_step,
    .inputs = "u, py, px, f",
    .outputs = "next, ahead",
    .maxima = "change",
    .scalars = "step, lambda",
    .radius = 1,
    .source = "divergence = py - py[-1,0] + px - px[0,-1];\n"
              "next = (u + step * (divergence + lambda * f)) / (1 + step * lambda);\n"
              "ahead = 2 * next - u;\n"
              "change = abs(next - u);\n",
};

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

static stencl_operator *make_iteration(stencl_context *context)
{
    stencl_operator *primal, *dual, *iteration;
    check(stencl_point_function_create(context, 2, &primal_step,
                                       STENCL_OPTIONS(.border = STENCL_BORDER_CONSTANT), &primal));
    check(stencl_point_function_create(context, 2, &dual_step, NULL, &dual));

    const stencl_stage stages[] = {
        STENCL_STAGE(primal, "u, py, px, f", "next, ahead, change", .scalars = "step, lambda"),
        STENCL_STAGE(dual, "ahead, py, px", "qy, qx", .scalars = "step"),
    };
    check(stencl_pipeline_create(
        context,
        STENCL_PIPELINE(.inputs = "u, py, px, f", .outputs = "next, qy, qx, change",
                        .scalars = "step, lambda", .stages = stages, .stage_count = 2),
        &iteration));

    stencl_operator_release(primal);
    stencl_operator_release(dual);
    return iteration;
}

/* Returns the number of steps. */
static int denoise(stencl_context *context, picture noisy, double lambda, picture result)
{
    static picture zeros;
    stencl_array inputs[ARRAY_COUNT];
    for (int k = 0; k < ARRAY_COUNT; k++) {
        stencl_buffer *buffer;
        check(stencl_buffer_create(context, sizeof zeros, &buffer));
        check(stencl_buffer_write(buffer, 0, k == U || k == NOISY ? noisy : zeros, sizeof zeros));
        inputs[k] = stencl_device_array(buffer, STENCL_FLOAT32, STENCL_SHAPE(N, N));
    }
    stencl_operator *iteration = make_iteration(context);
    const double scalars[] = {1 / sqrt(8), lambda};

    int steps = 0;
    double change = INFINITY;
    const stencl_array outputs[] = {inputs[U], inputs[PY], inputs[PX], number_at(&change)};
    for (; change > 1e-4 && steps < MOST_STEPS; steps += STEPS_A_LOOK)
        check(stencl_run_steps(iteration, inputs, outputs, scalars, STEPS_A_LOOK));
    check(stencl_buffer_read(inputs[U].buffer, 0, result, sizeof zeros));

    for (int k = 0; k < ARRAY_COUNT; k++)
        stencl_buffer_release(inputs[k].buffer);
    stencl_operator_release(iteration);
    return steps;
}

static double rms_difference(picture one, picture other)
{
    double sum = 0;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            sum += pow(one[y][x] - other[y][x], 2);
    return sqrt(sum) / N;
}

int main(int argc, char **argv)
{
    static picture clean, noisy, result;
    draw_shapes(clean);
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            noisy[y][x] = (float)(clean[y][x] + 0.7 * (noise() - 0.5));

    stencl_context *context;
    check(stencl_context_create(NULL, &context));
    const int steps = denoise(context, noisy, 3.5, result);
    stencl_context_release(context);

    const double before = rms_difference(noisy, clean);
    const double after = rms_difference(result, clean);
    printf("in %d steps the RMS error fell from %.3f to %.3f\n", steps, before, after);
    save(argc > 1 ? argv[1] : NULL, 2, (panel[]){{noisy, 0, 1}, {result, 0, 1}});
    return steps < MOST_STEPS && after < before / 5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
