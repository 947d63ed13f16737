/* Harris's corners: a structure tensor, a response and its peaks, as one operator.
 * usage: harris [PICTURE.pgm] */
#include "check.h"
#include "pictures.h"

static const stencl_point_function response = {
    .struct_size = sizeof response,
    .inputs = "yy, yx, xx",
    .outputs = "r",
    .source = "r = yy * xx - yx * yx - 0.05 * (yy + xx) * (yy + xx);",
};

static const stencl_point_function peaks = {
    .struct_size = sizeof peaks,
    .inputs = "r",
    .outputs = "peak",
    .sums = "count",
    .scalars = "least",
    .radius = 1,
    .source = "before = max(max(r[-1,-1], r[-1,0]), max(r[-1,1], r[0,-1]));\n"
              "after = max(max(r[1,1], r[1,0]), max(r[1,-1], r[0,1]));\n"
              "peak = r > least && r > before && r >= after;\n"
              "count = peak;\n",
};

static stencl_operator *make_harris(stencl_context *context)
{
    stencl_operator *tensor, *respond, *find_peaks, *harris;
    check(
        stencl_structure_tensor_create(context, 2, STENCL_OPTIONS(.sigma = 1, .rho = 2), &tensor));
    check(stencl_point_function_create(context, 2, &response, NULL, &respond));
    check(stencl_point_function_create(context, 2, &peaks, NULL, &find_peaks));

    const stencl_stage stages[] = {
        STENCL_STAGE(tensor, "image", "t"),
        STENCL_STAGE(respond, "t[0], t[1], t[2]", "response"),
        STENCL_STAGE(find_peaks, "response", "corners, count", .scalars = "least"),
    };
    check(stencl_pipeline_create(
        context,
        STENCL_PIPELINE(.inputs = "image", .outputs = "response, corners, count",
                        .scalars = "least", .stages = stages, .stage_count = 3),
        &harris));

    stencl_operator_release(tensor);
    stencl_operator_release(respond);
    stencl_operator_release(find_peaks);
    return harris;
}

static void mark(picture image, picture corners)
{
    for (int y = 3; y < N - 3; y++)
        for (int x = 3; x < N - 3; x++)
            for (int k = -3; k <= 3 && corners[y][x] != 0; k++)
                image[y + k][x] = image[y][x + k] = 0;
}

int main(int argc, char **argv)
{
    static picture image, strength, corners;
    draw_shapes(image);

    stencl_context *context;
    check(stencl_context_create(NULL, &context));
    stencl_operator *harris = make_harris(context);

    double count;
    const stencl_array input = array_of(image);
    const stencl_array outputs[] = {array_of(strength), array_of(corners), number_at(&count)};
    check(stencl_run(harris, &input, outputs, STENCL_VALUES(2e-6)));

    int launches;
    char text[500];
    check(stencl_operator_launches(harris, &input, outputs, &launches, text, sizeof text));
    printf("%s%g corners\n", text, count);

    stencl_operator_release(harris);
    stencl_context_release(context);
    mark(image, corners);
    save(argc > 1 ? argv[1] : NULL, 2, (panel[]){{strength, -8e-6, 8e-6}, {image, -0.4, 0.8}});
    return count == 3 * 4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
