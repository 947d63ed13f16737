/* An unsharp mask and a difference of Gaussians, which share a blur.
 * usage: sharpen [PICTURE.pgm] */
#include "check.h"
#include "pictures.h"

static stencl_operator *make_filters(stencl_context *context)
{
    stencl_operator *narrow, *wide, *combine, *both;
    check(stencl_gaussian_create(context, 2, STENCL_OPTIONS(.sigma = 2), &narrow));
    check(stencl_gaussian_create(context, 2, STENCL_OPTIONS(.sigma = 3.2), &wide));
    check(stencl_point_function_create(
        context, 2,
        STENCL_POINT_FUNCTION(.inputs = "image, fine, coarse", .outputs = "sharp, band",
                              .scalars = "amount",
                              .source = "sharp = image + amount * (image - fine);"
                                        "band = fine - coarse;"),
        NULL, &combine));

    const stencl_stage stages[] = {
        STENCL_STAGE(narrow, "image", "fine"),
        STENCL_STAGE(wide, "image", "coarse"),
        STENCL_STAGE(combine, "image, fine, coarse", "sharp, band", .scalars = "amount"),
    };
    check(stencl_pipeline_create(context,
                                 STENCL_PIPELINE(.inputs = "image", .outputs = "sharp, band",
                                                 .scalars = "amount", .stages = stages,
                                                 .stage_count = 3),
                                 &both));

    stencl_operator_release(narrow);
    stencl_operator_release(wide);
    stencl_operator_release(combine);
    return both;
}

/* A blur scales a wave of wavenumber k by exp(-k^2 sigma^2 / 2), so both results are known. */
static int is_right_on_a_wave(stencl_operator *both)
{
    static picture wave, sharp, band;
    const double k = 0.5;
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
            wave[y][x] = (float)cos(k * (x - 100));
    const stencl_array input = array_of(wave);
    check(stencl_run(both, &input, (stencl_array[]){array_of(sharp), array_of(band)},
                     STENCL_VALUES(1)));
    printf("a crest of 1 becomes %.3f, and %.3f in the band\n", sharp[0][100], band[0][100]);
    const double fine = exp(-pow(k * 2, 2) / 2);
    const double coarse = exp(-pow(k * 3.2, 2) / 2);
    return fabs(sharp[0][100] - (2 - fine)) < 1e-3 && fabs(band[0][100] - (fine - coarse)) < 1e-3;
}

int main(int argc, char **argv)
{
    static picture image, sharp, band;
    draw_shapes(image);

    stencl_context *context;
    check(stencl_context_create(NULL, &context));
    stencl_operator *both = make_filters(context);

    const stencl_array input = array_of(image);
    const stencl_array outputs[] = {array_of(sharp), array_of(band)};
    const double amount = 2.5;
    check(stencl_run(both, &input, outputs, &amount));
    const int is_right = is_right_on_a_wave(both);

    stencl_operator_release(both);
    stencl_context_release(context);
    save(argc > 1 ? argv[1] : NULL, 3,
         (panel[]){{image, 0, 1}, {sharp, 0, 1}, {band, -0.07, 0.07}});
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
